"""From a file, a bundled name or a saved experiment, with the user's flags, to a protocol."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from pydantic import RootModel

from netcog.acts.value_types import as_list
from netcog.core import registry
from netcog.core.loading import load_plugins
from netcog.core.system import path_settings
from netcog.experiment.protocols.schema import (
    BUDGET_KEYS,
    MODEL_KEYS,
    Protocol,
    Replicated,
    Scripted,
)
from netcog.minds.settings import PRICE_KEYS, Choices
from netcog.store.config_changes import flat_changes
from netcog.town.sources.toml_files import mistakes_in, read_toml, validated
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.experiment.design import short_name

BUNDLED = Path(__file__).parent / "bundled"
PATH_KEYS = ("model.prompts", "wave.instrument_file", "scenario")
_MOST_CONDITIONS = 32
_ANNOUNCE_LINE = re.compile(
    r'\s*announce\s+(?:["\u201c]([^"\u201d]+)["\u201d]|([^\s"]+))', re.IGNORECASE
)
_SWEPT_KEYS = ("town", "mind", "seed", "burn_in", "window")
_SWEPT_TABLES = ("generate", "model", "town_settings", "wave", "targets")

Document = dict[str, Any]


@dataclass(frozen=True)
class Source:
    """A protocol before it is checked, and the file to name in its errors."""

    path: Path
    document: Document


def read_source(given: str, *, bundled_only: bool = False) -> Source:
    path, names = Path(given).expanduser(), sorted(one.stem for one in BUNDLED.glob("*.toml"))
    if bundled_only or not path.is_file():
        if given not in names:
            raise NetcogError(
                f"There is no protocol file '{given}'.{did_you_mean(given, names)} Give the path "
                f"of a TOML file, or one of the bundled protocols: {', '.join(names)}."
            )
        path = BUNDLED / f"{given}.toml"
    return source_of(path, read_toml(path, RootModel[Document]).root)


def source_of(path: Path, document: Document) -> Source:
    """Make a source, and load its `plugins`. By giving the protocol, the user asks for them.

    They are left out of the document, so that no saved record names code to be run.
    """
    plugins = as_list(document.pop("plugins", []))
    if not all(isinstance(one, str | Path) for one in plugins):
        raise mistakes_in(path, ['plugins: give files or modules, as in ["mind.py"]'])
    load_plugins(plugins, path.parent)

    def beside_the_file(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(beside_the_file, value))
        is_path = isinstance(value, str)
        return str((path.parent / Path(value).expanduser()).resolve()) if is_path else value

    if isinstance(document.get("sweep"), dict):
        document["sweep"] = {
            key: beside_the_file(values) if key in PATH_KEYS else values
            for key, values in flattened(document["sweep"]).items()
        }
    for key, value in flattened(document).items():
        if key in PATH_KEYS:
            _put(document, key, beside_the_file(value))
    if isinstance(settings := document.get("town_settings"), dict):
        document["town_settings"] = {
            key: beside_the_file(value) if _is_a_path(key) else value
            for key, value in flat_changes(settings).items()
        }
    for event in announcements_in(document):
        event["announce"] = beside_the_file(event["announce"])
    for run in document["run"] if isinstance(document.get("run"), list) else ():
        if isinstance(run, dict) and "do" in run:
            run["do"] = _with_whole_paths(run["do"], beside_the_file)
    return Source(path, document)


def _is_a_path(setting: str) -> bool:
    name, _, inner = setting.partition(".")
    system = registry.lookup_system(name) if inner else None
    return bool(system and inner in path_settings(system))


def _with_whole_paths(do: Any, whole: Callable[[str], str]) -> Any:
    if isinstance(do, list):
        return [_with_whole_paths(line, whole) for line in do]
    if not (isinstance(do, str) and (match := _ANNOUNCE_LINE.match(do))):
        return do
    return f'announce "{whole(match[1] or match[2])}"{do[match.end() :]}'


def announcements_in(document: Document) -> Iterator[Document]:
    """The events that point to a file. The document need not be valid."""
    arms = document.get("arm")
    for table in (document, *(arms.values() if isinstance(arms, dict) else ())):
        events = table.get("event") if isinstance(table, dict) else None
        for event in events if isinstance(events, list) else [events]:
            if isinstance(event, dict) and event.get("announce"):
                yield event


def checked(source: Source, flags: Choices, **top_level: int | None) -> Protocol:
    """Check the protocol, with the user's flags laid over the file."""
    protocol = _validated(source.path, source.document)
    document = protocol.model_dump(mode="json", exclude_unset=True)
    given = flags.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    if flags.prompts:
        given["prompts"] = str(flags.prompts.resolve())
    document |= {key: value for key, value in top_level.items() if value is not None}
    document |= {"mind": flags.mind} if flags.mind else {}
    for section, keys in (("model", MODEL_KEYS), ("budget", BUDGET_KEYS)):
        document[section] = document.get(section, {}) | {k: given[k] for k in keys if k in given}
    document["town_settings"] = protocol.town_settings | flat_changes(flags.town)
    protocol = _validated(source.path, document)
    if isinstance(protocol, Replicated):
        conditions_of(protocol, source.path)
        flagged = flattened({**given, "model": given, "town_settings": flags.town})
        if both := flagged.keys() & flattened(protocol.sweep).keys():
            raise mistakes_in(source.path, [f"{min(both)} is swept, so leave out its flag"])
    return protocol


def _validated(path: Path, document: Document) -> Protocol:
    return validated(path, document, Scripted if "run" in document else Replicated)


def with_prices(
    protocol: Protocol, flags: Choices, minds: list[str], embedders: list[str]
) -> Protocol:
    """Add prices from flags. Flags can price only one model and one embedder."""
    given = (
        (minds, flags.model_dump(include=set(PRICE_KEYS)) if flags.price_in is not None else None),
        (
            embedders,
            None if (rate := flags.price_embedding) is None else {"price_in": rate, "price_out": 0},
        ),
    )
    document = protocol.model_dump(mode="json")
    for names, prices in given:
        if prices and len(names) > 1:
            raise NetcogError(
                f"This protocol pays for {' and '.join(names)}, so one price will not do. Give "
                f'each a table in the protocol, as in [prices."{names[0]}"].'
            )
        if prices and names:
            document["prices"][names[0]] = prices
    return type(protocol).model_validate(document)


@dataclass(frozen=True)
class Condition:
    protocol: Replicated
    levels: Mapping[str, str]
    """The value of each swept key, in words."""

    @property
    def label(self) -> str:
        return ", ".join(f"{short_name(key)}={value}" for key, value in self.levels.items())


def conditions_of(protocol: Replicated, path: Path) -> list[Condition]:
    """The protocol under each combination of swept values."""
    sweep = flattened(protocol.sweep)
    if problems := list(_sweep_problems(sweep)):
        raise mistakes_in(path, problems)
    conditions: list[Condition] = []
    for values in product(*sweep.values()):
        document: Document = protocol.model_dump(mode="json") | {"sweep": {}}
        for key, value in zip(sweep, values, strict=True):
            _put(document, key, value)
        levels = dict(zip(sweep, map(_in_words, sweep, values), strict=True))
        condition = Condition(validated(path, document, Replicated), levels)
        if any(one.label == condition.label for one in conditions):
            raise mistakes_in(path, [f"sweep: {condition.label} is there twice. Remove one"])
        conditions.append(condition)
    return conditions


def _in_words(key: str, value: object) -> str:
    shown = str(value).lower() if isinstance(value, bool) else str(value)
    return Path(shown).name if key in PATH_KEYS else shown


def _sweep_problems(sweep: Document) -> Iterator[str]:
    for key, values in sweep.items():
        section, _, inner = key.partition(".")
        if section not in (_SWEPT_TABLES if inner else _SWEPT_KEYS) or (
            "." in inner and section != "town_settings"
        ):
            hint = "" if inner else did_you_mean(section, _SWEPT_KEYS)
            yield (
                f"sweep: '{key}' cannot be swept.{hint} Sweep {', '.join(_SWEPT_KEYS)}, or a key "
                f"of {', '.join(_SWEPT_TABLES)}, as in town_settings.gossip = [true, false]"
            )
        elif not isinstance(values, list) or not values:
            yield f"sweep, {key}: give a list of values, as in [true, false]"
    count = prod(len(values) for values in sweep.values() if isinstance(values, list))
    if count > _MOST_CONDITIONS:
        yield f"sweep: {count:,} combinations are more than the {_MOST_CONDITIONS} allowed"


def flattened(document: Mapping[str, Any]) -> Document:
    """The document's values by dotted key. An empty table gives no key."""
    flat: Document = {}
    for key, value in document.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": one for inner, one in flattened(value).items()}
        else:
            flat[key] = value
    return flat


def _put(document: Document, key: str, value: object) -> None:
    section, _, inner = key.partition(".")
    document[section] = {**(document.get(section) or {}), inner: value} if inner else value
