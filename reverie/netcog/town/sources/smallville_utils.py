"""Smallville's `utils.py`, read for its key and paths without being run."""

import ast
import os
from dataclasses import dataclass
from pathlib import Path

from netcog.core.checkout import checkout_root
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.text_files import read_text

UTILS_VARIABLE = "NETCOG_SMALLVILLE_UTILS"


@dataclass(frozen=True)
class Utils:
    key: str | None = None
    storage: Path | None = None
    assets: Path | None = None


def read_utils() -> Utils:
    """Read the `utils.py` beside `reverie.py`, if any. Only plain strings are understood."""
    root = checkout_root()
    beside_launcher = root and root / "reverie" / "backend_server" / "utils.py"
    chosen = os.environ.get(UTILS_VARIABLE) or beside_launcher
    if not chosen or not (path := Path(chosen)).is_file():
        return Utils()
    values = _strings_in(path)
    key = values.get("openai_api_key", "")
    storage, assets = (
        (path.parent / values[name]).resolve() if values.get(name) else None
        for name in ("fs_storage", "maze_assets_loc")
    )
    # Ignore the placeholder "<Your OpenAI API>" from Smallville's README.
    return Utils(key if key and not key.startswith("<") else None, storage, assets)


def _strings_in(path: Path) -> dict[str, str]:
    try:
        module = ast.parse(read_text(path, max_megabytes=1))
    except (SyntaxError, RecursionError) as error:
        # The line itself is not shown, since it may hold the key.
        line = getattr(error, "lineno", 1)
        raise NetcogError(f"{path}, line {line}: not valid Python. Correct or remove it.") from None
    values: dict[str, str | None] = {}
    for statement in module.body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                values[name] = _text_of(value, values)
    return {name: text for name, text in values.items() if text is not None}


def _text_of(node: ast.expr, known: dict[str, str | None]) -> str | None:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Name(id=name):
            return known.get(name)
        case ast.FormattedValue(value=inner):
            return _text_of(inner, known)
        case ast.JoinedStr(values=nodes):
            parts = [_text_of(part, known) for part in nodes]
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            parts = [_text_of(left, known), _text_of(right, known)]
        case _:
            return None
    return None if None in parts else "".join(filter(None, parts))
