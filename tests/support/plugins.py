"""The example plug-ins, and files that stand for a user's own."""

from textwrap import dedent

from support.runs import ROOT

EXAMPLES = ROOT / "examples" / "plugins"


def example(name):
    return ("--plugin", EXAMPLES / f"{name}.py")


def write_plugin(folder, code, name="own.py"):
    (path := folder / name).write_text(f"from netcog import ext\n{dedent(code)}", encoding="utf-8")
    return path
