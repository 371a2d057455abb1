"""Lets an operator help someone who cannot sign in, as `batao accounts`."""

import click

from collector.cli.database import open_database


@click.group("accounts")
def command() -> None:
    """Help someone who cannot sign in."""


@command.command("two-factor-off")
@click.argument("email")
@click.option("--id", "chosen", type=int, help="Which account, if several have this address.")
def two_factor_off(email: str, chosen: int | None) -> None:
    """Switch off an account's two-factor sign-in, and sign it out everywhere.

    First make sure, by some other way than e-mail, that the person who asks is its owner.
    """
    open_database()
    from accounts import two_factor

    found = [user for user in two_factor.protected_accounts(email) if chosen in (None, user.pk)]
    if not found:
        raise click.ClickException("No such account has two-factor sign-in.")
    if len(found) > 1:
        ways = (f"{user.pk} ({'password' if user.email else 'provider'})" for user in found)
        raise click.ClickException(f"Several accounts fit. Choose with --id: {', '.join(ways)}.")
    two_factor.switch_off(found[0])
    click.echo("Two-factor sign-in is off, and the account is signed out everywhere.")
