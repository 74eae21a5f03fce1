"""Every extension, such as a mind or an act, by name, whether built in or plugged in.

A run stores only names. Code gets here by being imported or loaded, and never because a run
names it.
"""

import inspect
import re
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import Any, Literal, get_args

from netcog.core.code_digest import source_and_digest
from netcog.core.errors import MindStoppedError, NoAnswerError, PluginError
from netcog_analysis.base.errors import NetcogError, did_you_mean

Kind = Literal["mind", "retriever", "act", "outcome", "system", "model", "ranking"]
KINDS: tuple[Kind, ...] = get_args(Kind)
NAME = re.compile(r"[a-z][a-z0-9_]{0,59}")
ENTRY_POINTS = "netcog.plugins"

_OUR_PACKAGES = ("netcog", "netcog_analysis")
_BUILT_IN_MODULES: dict[Kind, tuple[str, ...]] = {
    "mind": ("minds.rules.mind",),
    "retriever": ("memory.retrievers", "contrib.forgetting", "contrib.memory_graph"),
    "act": (
        "engine.acts",
        "contrib.finer_shocks",
        "contrib.feeds.acts",
        "contrib.economy.levers",
        "contrib.teams.acts",
    ),
    "outcome": ("experiment.outcomes",),
    "system": ("contrib.feeds.platforms", "contrib.economy.system"),
    "model": ("contrib.feeds.crowd", "contrib.teams.model"),
    "ranking": ("contrib.feeds.rankings",),
}
"""Imported when their kind is first needed, so that a command loads only what it uses."""


@dataclass(frozen=True)
class Stamp:
    """What a run records of a plug-in."""

    kind: Kind
    name: str
    source: str
    """A file's bare name, or a module."""
    digest: str
    """Of its source code."""

    def __str__(self) -> str:
        return f"the {self.kind} '{self.name}' from {self.source}"


@dataclass(frozen=True)
class Extension:
    kind: Kind
    name: str
    target: Any
    """The function or the class."""
    about: str
    stamp: Stamp | None
    """None if it is built in."""
    options: Mapping[str, Any] = field(default_factory=dict)

    @contextmanager
    def running(self, *expected: type[Exception]) -> Iterator[None]:
        """Blame a plug-in for whatever its code raises, except the `expected` errors."""
        try:
            yield
        except (PluginError, MindStoppedError, NoAnswerError):
            raise
        except (Exception, SystemExit) as error:
            if self.stamp is None or isinstance(error, expected):
                raise
            raise blamed(str(self.stamp), error) from error


_registered: dict[tuple[Kind, str], Extension] = {}


def register(
    kind: Kind, target: Any, *, name: str = "", about: str = "", **options: Any
) -> Extension:
    """By default it is named after the function, or after the class in snake case."""
    name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", getattr(target, "__name__", "")).lower()
    if not NAME.fullmatch(name):
        raise NetcogError(
            f"'{name}' cannot name a {kind}. Use a function or a class whose name has up to 60 "
            "of a to z, 0 to 9 and '_', a letter first."
        )
    about = about or inspect.cleandoc(target.__doc__ or "").partition("\n")[0]
    stamp = None if _is_ours(target.__module__) else Stamp(kind, name, *source_and_digest(target))
    extension = Extension(kind, name, target, about, stamp, options)
    if stamp:
        _check_free(extension)
    adopt(extension)
    return extension


def stamp_again() -> None:
    """A script or a notebook may have changed a value that one of its plug-ins reads."""
    for one in plugins():
        if one.target.__module__ == "__main__":
            adopt(replace(one, stamp=Stamp(one.kind, one.name, *source_and_digest(one.target))))


def adopt(extension: Extension) -> None:
    """Add an extension as it is. Workers use this for those registered in another process."""
    _registered[extension.kind, extension.name] = extension


def forget(module: str) -> None:
    """Drop all that a module has registered."""
    for key in [key for key, one in _registered.items() if one.target.__module__ == module]:
        del _registered[key]


def _check_free(new: Extension) -> None:
    """Refuse a name that is taken, unless the same module or the same code defines it again."""
    _import_built_in(new.kind)
    old = _registered.get((new.kind, new.name))
    if old is None or old.target.__module__ == new.target.__module__:
        return
    if not (old.stamp and new.stamp and old.stamp.digest == new.stamp.digest):
        where = f"from {old.stamp.source}" if old.stamp else "built in"
        raise NetcogError(f"There is a {new.kind} named '{new.name}' already, {where}. Rename one.")


def lookup(kind: Kind, name: str) -> Extension | None:
    if (kind, name) not in _registered:
        _import_built_in(kind)
    if (kind, name) not in _registered:
        _import_installed()
    return _registered.get((kind, name))


def find(kind: Kind, name: str) -> Extension:
    if found := lookup(kind, name):
        return found
    known = list(of_kind(kind))
    listed = f" The {kind}s are {', '.join(known)}." if known else ""
    raise NetcogError(
        f"There is no {kind} named '{name}'.{did_you_mean(name, known)}{listed} "
        "If it is a plug-in's, load that with --plugin FILE."
    )


def find_system(name: str) -> Extension:
    """Find a system or a model, since a model is a system too."""
    return lookup_system(name) or find("system", name)


def lookup_system(name: str) -> Extension | None:
    return _registered.get(("system", name)) or lookup("model", name) or lookup("system", name)


def of_kind(kind: Kind) -> dict[str, Extension]:
    """The extensions of one kind by name, the built-in ones first."""
    _import_built_in(kind)
    _import_installed()
    found = (one for one in _registered.values() if one.kind == kind)
    return {one.name: one for one in sorted(found, key=lambda one: one.stamp is not None)}


def plugins() -> list[Extension]:
    """All that are not built in."""
    _import_installed()
    return [one for one in _registered.values() if one.stamp]


def registered_as(target: object) -> Extension | None:
    return next((one for one in _registered.values() if one.target is target), None)


def blamed(what: str, error: BaseException) -> PluginError:
    """An error that blames a plug-in, with a traceback that begins at the plug-in's own code."""
    frames = error.__traceback__
    while frames and _is_plumbing(frames.tb_frame.f_globals.get("__name__", "")):
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames)
    return PluginError(f"{what[0].upper()}{what[1:]} failed.\n{''.join(lines).rstrip()}")


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] in _OUR_PACKAGES


def _is_plumbing(module: str) -> bool:
    return _is_ours(module) or module.partition(".")[0] in ("contextlib", "importlib", "pydantic")


def _import_built_in(kind: Kind) -> None:
    for module in _BUILT_IN_MODULES.get(kind, ()):
        import_module(f"netcog.{module}")


@cache
def _import_installed() -> None:
    from importlib.metadata import entry_points

    for point in entry_points(group=ENTRY_POINTS):
        try:
            point.load()
        except Exception as error:
            raise blamed(f"the installed plug-in {point.value}", error) from error
