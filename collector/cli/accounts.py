"""Makes the first coordinator and API tokens, and helps with sign-in, as `batao accounts`."""

import click

from collector.cli.database import open_database
from collector.cli.terminal import echo, printable


@click.group("accounts")
def command() -> None:
    """Make the first coordinator or an API token, or help someone who cannot sign in."""


@command.command("first-coordinator")
@click.argument("email")
@click.option("--name", required=True, help="Their name, as other staff see it.")
@click.password_option(help="Asked for if it is left out.")
def create_first_coordinator(email: str, name: str, password: str) -> None:
    """Make an empty installation's first coordinator, as the set-up link does."""
    open_database()
    from accounts import first_coordinator
    from collector.console.forms import NewAccountForm

    if not (key := first_coordinator.setup_key()):
        raise click.ClickException("This installation has its first coordinator already.")
    form = NewAccountForm({"name": name, "email": email, "password": password})
    if not form.is_valid():
        causes = (f"{field}: {' '.join(map(str, said))}" for field, said in form.errors.items())
        raise click.ClickException(printable(" ".join(causes)))
    if not first_coordinator.create(key, **form.cleaned_data):
        raise click.ClickException("The set-up link was used a moment ago.")
    echo(f"{email} can now sign in, and runs every campaign.")


@command.command("token")
@click.argument("email")
@click.option("--name", default="command line", help="What will use it. Default: command line.")
def create_token(email: str, name: str) -> None:
    """Print a new API token for a coordinator, who can revoke it in the console."""
    open_database()
    from accounts import tokens
    from accounts.models import User
    from collector.campaigns.roles import may_create_campaigns

    user = User.objects.filter(email=email.lower(), is_active=True).first()
    if not (user and may_create_campaigns(user)):
        message = f"No coordinator signs in as {email}. On an empty installation, first run "
        raise click.ClickException(printable(message + "`batao accounts first-coordinator`."))
    try:
        click.echo(tokens.issue_for_script(user, name))
    except tokens.UnusableName as error:
        raise click.ClickException(printable(error)) from error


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
