"""Systems: parts of a simulation with settings and state of their own, and a turn in the step."""

import json
import logging
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields
from functools import cache, partial
from inspect import get_annotations
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar, get_type_hints

from pydantic import JsonValue, ValidationError

from netcog.core import registry
from netcog.core.codec import codec_of
from netcog.core.errors import PluginError
from netcog.core.registry import Extension, Kind
from netcog_analysis.base.errors import NetcogError, did_you_mean

T = TypeVar("T")
Fields = dict[str, JsonValue]
_NO_STATE = "{}"
Measure = float | None | Mapping[str, float | None]
"""A number, or one for each group."""

Setting = Annotated[T, "setting"]
"""Marks a field that users set, as in `--set SYSTEM.FIELD=VALUE`. The other fields are state."""
Ranking = Annotated[str, "ranking"]
"""The name of a registered ranking. A run records its code, as it does a mind's."""

_log = logging.getLogger(__name__)


class System:
    """Declare its settings and its state as fields, each with a type and a default."""

    __slots__ = ()

    every: ClassVar[int] = 1
    """It has its turn at each step that is a multiple of this. 360 steps make an hour."""
    layers: ClassVar[Mapping[str, str]] = {}
    """Each kind of tie that it makes, with the question that asks about a `{person}`'s."""

    def __setattr__(self, name: str, value: object) -> None:
        kind: type = type(self)
        if name in _settings_of(kind) and hasattr(self, name):
            raise AttributeError(
                f"'{name}' is a setting, which only --set or a protocol can change. To change it "
                "during a run, declare it without ext.Setting."
            )
        object.__setattr__(self, name, value)

    def step(self, town: Any) -> None:
        """Take a turn. It comes after the town's own phases."""

    def measure(self) -> Mapping[str, Measure]:
        """Numbers to record, by name. They are read after each turn and each reply."""
        return {}


def register_system(kind: Kind, cls: type[T]) -> type[T]:
    """Register the class as a dataclass with slots, so that undeclared state is an error."""
    if not (isinstance(cls, type) and issubclass(cls, System)):
        raise TypeError(f"A {kind} is a class that derives from ext.System.")
    about = (cls.__doc__ or " ").strip().partition("\n")[0] or " "
    for name in get_annotations(cls):
        if isinstance(default := cls.__dict__.get(name), list | dict | set):
            setattr(cls, name, field(default_factory=partial(deepcopy, default)))
    made: Any = dataclass(slots=True, kw_only=True)(cls)
    made()  # Every field needs a default.
    if "uniqueItems" in str(codec_of(made).json_schema()):
        raise TypeError("A set has no fixed order, so it cannot be saved. Use a sorted list.")
    if not (isinstance(made.every, int) and made.every > 0):
        raise TypeError("'every' must be a whole number of steps, and have no annotation.")
    if not all(registry.NAME.fullmatch(k) and "{person}" in v for k, v in made.layers.items()):
        raise TypeError('Write layers as in {"follows": "Whom does {person} follow?"}.')
    registry.register(kind, made, about=about)
    registered: type[T] = made
    return registered


def checked_settings(extension: Extension, given: Mapping[str, Any]) -> Fields:
    """Check the given settings of a system, and convert each to its type."""
    known = _settings_of(extension.target)
    for key in given:
        if key not in known:
            listed = f"Its settings are {', '.join(known)}." if known else "It has none."
            raise NetcogError(
                f"'{key}' is not a setting of {extension.name}.{did_you_mean(key, known)} {listed}"
            )
    codec = codec_of(extension.target)
    try:
        values: Fields = codec.dump_python(codec.validate_python(given), mode="json")
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, (extension.name, *first["loc"][:1])))
        raise NetcogError(f"The setting {place}: {first['msg']}.") from None
    for name in rankings_in(extension.target, given):
        registry.find("ranking", name)
    return {key: values[key] for key in sorted(given)}


def all_settings(extension: Extension, given: Fields) -> Fields:
    """The given settings, with the defaults of the rest."""
    system, names = build(extension.name, given), {*_settings_of(extension.target)}
    values: Fields = codec_of(extension.target).dump_python(system, mode="json", include=names)
    return values


def rankings_in(cls: type, values: Mapping[str, Any]) -> list[str]:
    """The rankings that these values of a system's or an act's fields name."""
    return [values[name] for name in _marked(cls, "ranking") if name in values]


def path_settings(extension: Extension) -> list[str]:
    hints = get_type_hints(extension.target)
    return [name for name in _settings_of(extension.target) if hints[name] in (Path, Path | None)]


def build(name: str, settings: Fields, state: str = _NO_STATE) -> Any:
    extension, values = registry.find_system(name), json.loads(state)
    if lost := values.keys() - {one.name for one in fields(extension.target)}:
        _log.warning("%s no longer has the saved state %s.", name, ", ".join(sorted(lost)))
    with extension.running():
        return codec_of(extension.target).validate_python(values | settings)


class Systems:
    """A run's systems. They are built only when needed, so a run opens without their code."""

    def __init__(self, saved: dict[str, str]) -> None:
        """`saved` is the state's own dict, which `store` keeps up to date."""
        self._saved = saved
        self.running: dict[str, Any] = {}

    def start(self, settings: Mapping[str, Fields]) -> None:
        self.store()
        self.running = {
            name: build(name, settings[name], self._saved.get(name, _NO_STATE))
            for name in sorted(settings)
        }

    def store(self) -> None:
        for name, system in self.running.items():
            # Reading it back takes longer than writing it, and tests cover netcog's own.
            is_plugin = registry.find_system(name).stamp is not None
            state = state_of(name, system) if is_plugin else _as_json(system)
            # Merely starting a system must not change the run's hash.
            if name in self._saved or state != _as_json(type(system)()):
                self._saved[name] = state


def state_of(name: str, system: Any) -> str:
    """The state as it will be read back, where a 0 in a float field has become 0.0."""
    kind: type = type(system)
    codec = codec_of(kind)
    with registry.find_system(name).running():
        text = codec.dump_json(system, warnings=False)
    try:
        read_back = codec.validate_json(text)
        changed = [
            one.name
            for one in fields(system)
            if getattr(read_back, one.name) != getattr(system, one.name)
        ]
    except ValidationError as error:
        changed = [str(error.errors()[0]["loc"][0])]
    if changed:
        raise PluginError(
            f"The system '{name}' cannot be saved, because {changed[0]} = "
            f"{getattr(system, changed[0])!r:.100} would not read back the same. Give that field "
            "an exact type, such as dict[int, float], and keep its numbers finite."
        )
    return _as_json(read_back)


def _as_json(system: Any) -> str:
    """Kept as text, because a large state as nested dicts took four times as long to save."""
    kind: type = type(system)
    return codec_of(kind).dump_json(system, exclude={*_settings_of(kind)}).decode()


def _settings_of(cls: Any) -> tuple[str, ...]:
    return _marked(cls, "setting")


@cache
def _marked(cls: Any, mark: str) -> tuple[str, ...]:
    hints = get_type_hints(cls, include_extras=True)
    marks = {one.name: getattr(hints[one.name], "__metadata__", ()) for one in fields(cls)}
    return tuple(name for name, its in marks.items() if mark in its)
