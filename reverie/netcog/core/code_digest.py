"""A digest of a plug-in's code, by which a run or an experiment notices that it was edited."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from types import CodeType
from typing import Any

IN_PYTHON = "Python"
"""The source of a plug-in that a script or a notebook defines."""


def source_and_digest(target: Any) -> tuple[str, str]:
    """A file is hashed whole. A script also holds the protocol, so only what is used counts."""
    module = sys.modules.get(target.__module__)
    if module is None or module.__name__ == "__main__":
        source, code = IN_PYTHON, "\n".join(_parts_of(target, set()))
    else:
        is_loaded_file = module.__spec__ is None
        source = Path(module.__file__ or "").name if is_loaded_file else module.__name__
        code = inspect.getsource(module)
    return source, sha256(code.encode(errors="replace")).hexdigest()[:16]


def _parts_of(value: Any, seen: set[int]) -> Iterator[str]:
    """Plain data, and the script's own code with all that it refers to. The rest goes by name."""
    if isinstance(value, str | bytes | int | float | None):
        yield repr(value)
    elif isinstance(value, set | frozenset):
        yield from sorted("|".join(_parts_of(one, seen)) for one in value)
    elif id(value) not in seen:
        yield getattr(value, "__name__", type(value).__name__)
        for inner in _inside(value):
            yield from _parts_of(inner, seen | {id(value)})


def _inside(value: Any) -> list[object]:
    if isinstance(value, Mapping | list | tuple):
        return [*(value.items() if isinstance(value, Mapping) else value)]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if getattr(value, "__module__", None) != "__main__":
        return []
    if inspect.isfunction(value):
        code = value.__code__
        used = [value.__globals__.get(name) for name in _names_in(code)]
        closed = [cell.cell_contents for cell in value.__closure__ or ()]
        return [code, value.__defaults__, value.__kwdefaults__, *used, *closed]
    # A class's generated `__init__` holds the defaults of its fields.
    members = getattr(value, "__dict__", {}).items()
    return [one for name, one in members if inspect.isfunction(one) or not name.startswith("__")]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
