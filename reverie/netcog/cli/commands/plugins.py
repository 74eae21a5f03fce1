"""Listing what is registered, and trying a plug-in."""

from dataclasses import asdict
from textwrap import indent
from typing import Annotated

import typer
from typer import Argument, Option

from netcog.cli.options import AsJson, Plugins
from netcog.cli.terminal import say, say_json, say_table
from netcog_analysis.base.errors import NetcogError

app = typer.Typer(help="List the minds, retrievers, acts, outcomes, systems and models.")


@app.callback(invoke_without_command=True)
def listing(context: typer.Context, plugin: Plugins = None, as_json: AsJson = False) -> None:
    if context.invoked_subcommand:
        return
    from netcog.core import registry

    rows = [
        {
            "kind": one.kind,
            "name": one.name,
            "source": one.stamp.source if one.stamp else "built in",
            "about": one.about.strip(),
        }
        for kind in registry.KINDS
        for one in registry.of_kind(kind).values()
    ]
    if as_json:
        say_json({"plugins": rows})
    else:
        say_table([list(rows[0]), *(list(row.values()) for row in rows)])


@app.command()
def check(
    file: Annotated[str, Argument(metavar="FILE", help="Or a module.")],
    act: Annotated[
        str, Option(metavar="LINE", help="An act's kind and arguments. Default: any that fit.")
    ] = "",
    plugin: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Check that a plug-in gives the same result twice, and across a save, a fork and a survey."""
    from netcog.acts.arguments import words_in
    from netcog.core.loading import load_plugins
    from netcog.plugin_check import check_plugins

    if not (extensions := load_plugins([file])):
        raise NetcogError(f"{file} adds nothing to check. Name the module that has the plug-in.")
    verdicts = []
    for verdict in check_plugins(extensions, words_in(act)):
        verdicts.append(verdict)
        if not as_json:
            say(f"{'ok    ' if verdict.passed else 'FAILED'}  {verdict.plugin} {verdict.check}")
            if verdict.advice:
                say(indent(verdict.advice, " " * 8))
    passed = all(verdict.passed for verdict in verdicts)
    if as_json:
        say_json({"passed": passed, "checks": list(map(asdict, verdicts))})
    raise typer.Exit(0 if passed else 1)
