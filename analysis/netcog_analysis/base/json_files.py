"""JSON and JSON Lines, with errors that name the line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.text_files import read_text

MAX_MEGABYTES = 16

T = TypeVar("T")


def read_object(path: Path) -> dict[str, Any]:
    return parse_object(read_text(path, max_megabytes=MAX_MEGABYTES), path, 1)


def check_format(path: Path, newest: int) -> None:
    """Refuse a file whose `format_version` is later than this netcog reads."""
    version = read_object(path).get("format_version")
    if isinstance(version, int) and version > newest:
        raise NetcogError(
            f"{path} has format version {version}, and this netcog reads up to version "
            f"{newest}. Upgrade netcog to open it. The file was not changed."
        )


def read_record(path: Path, kind: type[T]) -> T:
    """Read a JSON file that netcog wrote from the dataclass `kind`."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(read_object(path))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise NetcogError(f"{path}, at {place}: {first['msg']}. Restore the file.") from None


def read_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a small JSON Lines file, each with its line number."""
    for line, text in enumerate(read_text(path, max_megabytes=MAX_MEGABYTES).split("\n"), start=1):
        if text.strip():
            yield line, parse_object(text, path, line)


def parse_object(text: str | bytes, path: Path, line: int) -> dict[str, Any]:
    """Parse one object whose text starts on `line` of `path`."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        line += error.doc.rstrip().count("\n", 0, error.pos)
        value = None
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise NetcogError(
            f"{path}, line {line}: this is not a whole JSON object. The file may be cut off. "
            "Restore it, or move it out of the folder."
        )
    return value
