"""Defines the `batao` command. Subcommands load on use, so `batao check` never starts Django."""

from importlib import import_module

import click

COMMANDS = (
    "accounts",
    "audit",
    "backup",
    "campaign",
    "check",
    "doctor",
    "drafts",
    "evaluate",
    "export",
    "ingest",
    "media",
    "models",
    "rebuild",
    "restore",
    "serve",
    "statistics",
    "stimuli",
    "train",
    "worker",
)


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"collector.cli.{cmd_name}").command


@click.group(cls=LazyCommands)
@click.version_option(package_name="batao")
def main() -> None:
    """Collect spontaneous speech from a crowd."""
