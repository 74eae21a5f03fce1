"""The `netcog town` commands."""

import typer

from netcog.cli.commands import town_check

app = typer.Typer(help="Make and check base towns.", no_args_is_help=True)
app.command()(town_check.check)
