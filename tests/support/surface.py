"""All that programs may be written against, as pairs such as ("netcog run", "--steps").

To pin what is new, in `tests/`: uv run python -m support.surface
That only ever adds to the list, because what was released stays.
"""

import inspect
import io
import os
import re
import runpy
from collections import defaultdict
from contextlib import redirect_stdout, suppress
from unittest.mock import patch

import django
import typer.main
from django.urls import URLResolver, get_resolver

import netcog
import netcog_analysis
from netcog import ext
from netcog.cli import prompt_commands
from netcog.cli.main import app
from support.runs import LAUNCHERS, ROOT

PINNED = ROOT / "tests" / "release" / "surface.txt"
_INTERNAL_ROUTES = ("/api/", "/static/", "/sign-in/")
_EXISTS = ""
"""Paired with a thing itself, apart from its flags or parameters."""


def surface():
    return {
        *_of_command("netcog", typer.main.get_command(app)),
        *((f"prompt {command.words}", _EXISTS) for command in prompt_commands._COMMANDS),
        *_of_launchers(),
        *_of_library(netcog),
        *_of_library(ext),
        *_of_library(netcog_analysis),
        *((f"route {route}", _EXISTS) for route in _routes()),
    }


def _of_command(name, command):
    yield name, _EXISTS
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    for place, argument in enumerate(arguments, start=1):
        yield name, f"argument{place}"
        if argument.nargs < 0:
            yield name, f"argument{place}..."
    for option in command.params:
        if option not in arguments:
            yield from ((name, flag) for flag in (*option.opts, *option.secondary_opts))
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _of_command(f"{name} {word}", subcommand)


def _of_launchers():
    """Some are Typer's and some argparse's, so their flags are read from their help."""
    scripts = [*LAUNCHERS.rglob("*.py"), *ROOT.glob("reverie/*.py"), *ROOT.glob("analysis/*.py")]
    for script in scripts:
        if script.name == "utils.py":  # The user's own.
            continue
        with (
            patch("sys.argv", [script.name, "--help"]),
            patch("typer.core.HAS_RICH", False),
            redirect_stdout(io.StringIO()) as shown,
            suppress(SystemExit),
        ):
            runpy.run_path(str(script), run_name="__main__")
        flags = re.findall(r"(?m)(?:^  |, | / )(--[a-z][\w-]*)", shown.getvalue())
        yield from ((script.relative_to(ROOT).as_posix(), flag) for flag in (_EXISTS, *flags))


def _of_library(library):
    for name in library.__all__:
        owner, offered = f"{library.__name__}.{name}", getattr(library, name)
        yield owner, _EXISTS
        if not inspect.isclass(offered):
            yield from _of_function(owner, offered) if inspect.isfunction(offered) else ()
            continue
        for member in {*vars(offered), *inspect.get_annotations(offered)}:
            if not member.startswith("_"):
                yield f"{owner}.{member}", _EXISTS
                if inspect.isfunction(method := getattr(offered, member, None)):
                    yield from _of_function(f"{owner}.{member}", method)


def _of_function(name, function):
    parameters = inspect.signature(function).parameters.values()
    for place, one in enumerate((one for one in parameters if one.name != "self"), start=1):
        bare = str(one.replace(annotation=one.empty)).replace(" ", "")
        yield name, f"{place}:{bare}" if one.kind == one.POSITIONAL_OR_KEYWORD else bare


def _routes():
    def under(prefix, patterns):
        for one in patterns:
            route = prefix + str(one.pattern).removeprefix("^")
            yield from under(route, one.url_patterns) if isinstance(one, URLResolver) else [route]

    os.environ["DJANGO_SETTINGS_MODULE"] = "netcog_web.settings"
    django.setup()
    routes = under("/", get_resolver().url_patterns)
    return [route for route in routes if not route.startswith(_INTERNAL_ROUTES)]


def pinned():
    lines = PINNED.read_text(encoding="utf-8").splitlines() if PINNED.exists() else []
    owners = (line.partition(" | ") for line in lines)
    return {(owner, part) for owner, _, parts in owners for part in (_EXISTS, *parts.split())}


def pin():
    parts = defaultdict(list)
    for owner, part in sorted(pinned() | surface()):
        parts[owner].append(part)
    lines = (f"{owner} |{' '.join(its)}".removesuffix(" |") for owner, its in parts.items())
    PINNED.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    pin()
