"""How often one Smallville agent's memories name each other person."""

import argparse
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from netcog_analysis.base.cells import time_readings
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.spelling import name_pattern, tidy
from netcog_analysis.base.text_files import read_text

_MAX_MEGABYTES = 200
_BETWEEN_NAMES = re.compile(r"[,;\t]")


class Node(NamedTuple):
    created: datetime
    text: str


def network_from_nodes(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", required=True, metavar="FILE", help="the agent's nodes.json")
    parser.add_argument(
        "--names",
        required=True,
        nargs="+",
        metavar="NAME",
        help="full names, apart or with commas; or a file of them, such as reverie/meta.json",
    )
    parser.add_argument(
        "--self", required=True, dest="owner", type=_as_typed, metavar="NAME", help="the agent"
    )
    parser.add_argument("--until", metavar="TIME", help="such as '2023-02-13 13:00:00', inclusive")
    parser.add_argument(
        "--require-self-mention", action="store_true", help="only memories that name the agent too"
    )
    args = parser.parse_args(argv)
    try:
        others = [name for name in _names(args.names) if _fold(name) != _fold(args.owner)]
        if not (others and args.owner.strip()):
            raise NetcogError("Give the agent with --self, and someone else with --names.")
        until = datetime.max if args.until is None else _time(args.until, "--until")
        nodes = read_nodes(Path(args.nodes).expanduser())
    except NetcogError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1

    named = [_named_in(n.text, [args.owner, *others]) for n in nodes if n.created <= until]
    kept = [names for names in named if args.owner in names or not args.require_self_mention]
    counts = {other: sum(other in names for names in kept) for other in others}
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(f"Memories of {args.owner} that name each person, in {len(kept)} of {len(nodes)} nodes:")
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        print(f"{name}: {counts[name]}")
    return 0


def read_nodes(path: Path) -> list[Node]:
    document = _json(read_text(path, max_megabytes=_MAX_MEGABYTES), path)
    if not isinstance(document, dict):
        raise NetcogError(f"{path} is not an object of nodes. Give an agent's nodes.json.")
    return [_node(fields, f"{path}, {key[:40]!r}") for key, fields in document.items()]


def _node(fields: Any, place: str) -> Node:
    match fields:
        case {"created": str(created), "description": str(description)}:
            # An address is not a person, even where it is "Ann Lee's apartment".
            ends = (fields.get(end) for end in ("subject", "object"))
            people = [end for end in ends if isinstance(end, str) and ":" not in end]
            return Node(_time(created, f"{place}: created"), " | ".join([description, *people]))
    raise NetcogError(
        f"{place}: a node needs text for 'created' and 'description'. Give the nodes.json in an "
        "agent's bootstrap_memory/associative_memory."
    )


def _json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise NetcogError(f"{path} is not valid JSON: {error}. It may be cut off.") from None


def _time(text: str, what: str) -> datetime:
    # A bare number is more likely a step than a spreadsheet's count of days.
    if ":" in text:
        with suppress(ValueError):
            [time] = set(filter(None, time_readings(text.strip())))
            return time
    raise NetcogError(
        f"{what} is {text[:40]!r}, which is not one clear date and time. "
        "Write it like 2023-02-13 13:00:00."
    )


def _names(given: Iterable[str]) -> list[str]:
    """Return the distinct names, each in its first spelling."""
    names: dict[str, str] = {}
    for name in (name for item in given for name in _names_in(item)):
        names.setdefault(_fold(name), " ".join(name.split()))
    return list(filter(None, names.values()))


def _names_in(item: str) -> Iterator[str]:
    path = Path(item).expanduser()
    is_file = "/" in item or "\\" in item or path.suffix.lower() in (".json", ".txt", ".csv")
    text = read_text(path, max_megabytes=1) if is_file else _as_typed(item)
    if not text.lstrip().startswith(("[", "{")):
        yield from _name_cells(text)
        return
    document = _json(text, path)
    names = document.get("persona_names") if isinstance(document, dict) else document
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise NetcogError(f"{path} is no list of names and has no persona_names. Give the names.")
    yield from names


def _name_cells(text: str) -> list[str]:
    """The column under the header Name if there is one, and otherwise every cell."""
    rows = [[cell.strip(' "') for cell in _BETWEEN_NAMES.split(line)] for line in text.split("\n")]
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if _fold(cell) in ("name", "names"):
                return [below[column] for below in rows[number + 1 :] if len(below) > column]
    return [cell for row in rows for cell in row]


def _as_typed(name: str) -> str:
    """Decode the UTF-8 accents that Python leaves as raw bytes in an ASCII locale."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _named_in(text: str, names: Iterable[str]) -> set[str]:
    by_folded = {_fold(name): name for name in names}
    return {by_folded[found] for found in name_pattern(by_folded).findall(_fold(text))}


def _fold(text: str) -> str:
    return tidy(text).casefold()
