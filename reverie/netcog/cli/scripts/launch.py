"""Running one function as a whole command line."""

import io
import sys

import typer

from netcog.cli.options import Command
from netcog.cli.terminal import report_error, show_warnings
from netcog_analysis.errors import NetcogError


def launch(script: Command, arguments: list[str] | None = None) -> None:
    """Exits as the `netcog` command does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not crash an ASCII console
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command(context_settings={"help_option_names": ["-h", "--help"]})(script)
    try:
        with show_warnings():
            app(arguments)
    except (NetcogError, OSError) as error:
        report_error(error)
        sys.exit(1)
