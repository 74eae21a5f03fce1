"""Running one function as a whole command line."""

import typer

from netcog.cli.main import run_app
from netcog.cli.options import Command


def launch(script: Command, arguments: list[str] | None = None) -> None:
    """Exits as the `netcog` command does."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command(context_settings={"help_option_names": ["-h", "--help"]})(script)
    run_app(app, arguments)
