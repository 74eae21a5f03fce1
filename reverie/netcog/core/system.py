"""Systems: parts of a simulation with settings and state of their own, and a turn in the step."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields
from functools import cache, partial
from inspect import get_annotations
from typing import Annotated, Any, ClassVar, TypeVar, get_type_hints

from pydantic import JsonValue, ValidationError

from netcog.core import registry
from netcog.core.codec import codec_of
from netcog.core.registry import Extension, Kind
from netcog_analysis.base.errors import NetcogError, did_you_mean

T = TypeVar("T")
Fields = dict[str, JsonValue]

Setting = Annotated[T, "setting"]
"""Marks a field that users set, as in `--set SYSTEM.FIELD=VALUE`. The other fields are state."""


class System:
    """Declare its settings and its state as fields, each with a type and a default."""

    __slots__ = ()

    every: ClassVar[int] = 1
    """It has its turn at each step that is a multiple of this. 360 steps make an hour."""

    def step(self, town: Any) -> None:
        """Take a turn. It comes after the town's own phases."""

    def measure(self) -> Mapping[str, float | None]:
        """Numbers to record, by name. They are read after each turn and each reply."""
        return {}


def register_system(kind: Kind, cls: type[T]) -> type[T]:
    """Register the class as a dataclass with slots, so that undeclared state is an error."""
    if not (isinstance(cls, type) and issubclass(cls, System)):
        raise TypeError(f"A {kind} is a class that derives from ext.System.")
    about = (cls.__doc__ or " ").strip().partition("\n")[0] or " "
    for name in get_annotations(cls):
        if isinstance(default := cls.__dict__.get(name), list | dict):
            setattr(cls, name, field(default_factory=partial(deepcopy, default)))
    made: Any = dataclass(slots=True, kw_only=True)(cls)
    made()  # Every field needs a default.
    if not (isinstance(made.every, int) and made.every > 0):
        raise TypeError("'every' must be a whole number of steps, and have no annotation.")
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
    return {key: values[key] for key in sorted(given)}


def build(name: str, settings: Fields, state: Fields | None = None) -> Any:
    extension = registry.find_system(name)
    with extension.running():
        return codec_of(extension.target).validate_python({**(state or {}), **settings})


class Systems:
    """A run's systems. They are built only when needed, so a run opens without their code."""

    def __init__(self, saved: dict[str, Fields]) -> None:
        """`saved` is the state's own dict, which `store` keeps up to date."""
        self._saved = saved
        self.running: dict[str, Any] = {}

    def start(self, settings: Mapping[str, Fields]) -> None:
        self.store()
        self.running = {
            name: build(name, settings[name], self._saved.get(name)) for name in sorted(settings)
        }

    def store(self) -> None:
        for name, system in self.running.items():
            kind: type = type(system)
            codec = codec_of(kind)
            with registry.find_system(name).running():
                # As it will read back, where a 0 in a float field has become 0.0.
                read_back = codec.validate_json(codec.dump_json(system, warnings="error"))
                state = codec.dump_python(read_back, mode="json", exclude={*_settings_of(kind)})
            if state:
                self._saved[name] = state


@cache
def _settings_of(cls: Any) -> tuple[str, ...]:
    hints = get_type_hints(cls, include_extras=True)
    marks = {one.name: getattr(hints[one.name], "__metadata__", ()) for one in fields(cls)}
    return tuple(name for name, its in marks.items() if "setting" in its)
