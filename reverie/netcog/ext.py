"""Everything that a plug-in needs. docs/extending.md shows how to write each kind.

    from netcog import ext

    @ext.retriever
    def newest(search):
        return search.memories[::-1]

Whatever is marked is registered under its name, as the file is loaded.
"""

from collections.abc import Callable
from inspect import signature
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform, overload

from netcog.core import registry
from netcog.core.chance import Key as Chance
from netcog.core.system import Measure, Ranking, Setting, System, register_system
from netcog.engine.acts import Act, People, Person, act
from netcog.engine.context import Context, Mark
from netcog.engine.delivering import Message
from netcog.memory.records import Claim, Memory, Tie
from netcog.memory.search import Search, Words
from netcog.minds.llm.parsing import Prose
from netcog.town.policy import Lever
from netcog.town.town import Habit
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.rows import Row, read_rows
from netcog_analysis.base.vocabulary import KNOWN_ANSWER_MINDS

if TYPE_CHECKING:
    from netcog_analysis.measures.wave_data import WaveData as Wave

__all__ = [
    "Act",
    "Chance",
    "Claim",
    "Context",
    "Habit",
    "Lever",
    "Mark",
    "Measure",
    "Memory",
    "Message",
    "NetcogError",
    "People",
    "Person",
    "Prose",
    "Ranking",
    "Row",
    "Search",
    "Setting",
    "System",
    "Tie",
    "Wave",
    "Words",
    "act",
    "mind",
    "model",
    "outcome",
    "ranking",
    "read_rows",
    "retriever",
    "system",
]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_System = TypeVar("_System", bound=System)


def mind(function: _Function) -> _Function:
    """Register `function(question, usual)`. It returns a reply, or None to leave it to `usual`."""
    _check_takes(function, "question", "usual")
    if function.__name__ in KNOWN_ANSWER_MINDS:
        raise NetcogError(f"There is a mind named '{function.__name__}' already. Rename yours.")
    registry.register("mind", function)
    return function


@overload
def retriever(function: _Function, /) -> _Function: ...
@overload
def retriever(*, unlimited: bool = False) -> Callable[[_Function], _Function]: ...
def retriever(function: Any = None, /, *, unlimited: bool = False) -> Any:
    """Register `function(search)`. It returns some of the agent's memories, best first.

    Its keyword-only parameters are its settings. Unless it is `unlimited`, only the first
    `search.limit` memories are kept.
    """
    if function is None:
        return lambda function: retriever(function, unlimited=unlimited)  # type: ignore[call-overload]
    _check_takes(function, "search")
    registry.register("retriever", function, unlimited=unlimited)
    return function


@overload
def outcome(function: _Function, /) -> _Function: ...
@overload
def outcome(*, needs: str | None = None, unit: str = "") -> Callable[[_Function], _Function]: ...
def outcome(function: Any = None, /, *, needs: str | None = None, unit: str = "") -> Any:
    """Register `function(wave)` or `function(wave, target)`. It returns a number, or None.

    Its docstring's first line labels it in reports. `needs` is the instrument that it reads.
    """
    if function is None:
        return lambda function: outcome(function, needs=needs, unit=unit)  # type: ignore[call-overload]
    needs_target = len(signature(function).parameters) > 1
    _check_takes(function, "wave", *["target"] * needs_target)
    registry.register("outcome", function, needs=needs, unit=unit, needs_target=needs_target)
    return function


def ranking(function: _Function) -> _Function:
    """Register `function(posts, reader)`. It returns the posts that a feed shows, best first."""
    _check_takes(function, "posts", "reader")
    registry.register("ranking", function)
    return function


@dataclass_transform(kw_only_default=True)
def system(cls: type[_System]) -> type[_System]:
    """Register a subclass of `System`. A run has it once it is switched on: `--set NAME=true`."""
    return register_system("system", cls)


@dataclass_transform(kw_only_default=True)
def model(cls: type[_System]) -> type[_System]:
    """Register a system that needs no town: `--from NAME`.

    Its method `cast()` returns its people's names, or a dict from each name to a description.
    """
    if not callable(getattr(cls, "cast", None)):
        raise TypeError("A model needs a method cast(self), which returns its people's names.")
    return register_system("model", cls)


def _check_takes(function: Callable[..., Any], *parameters: str) -> None:
    try:
        signature(function).bind(*parameters)
    except TypeError:
        raise TypeError(f"Write it as a function of ({', '.join(parameters)}).") from None


def __getattr__(name: str) -> object:
    """`Wave` is only for annotations, and would bring NetworkX into every command."""
    if name == "Wave":
        from netcog_analysis.measures.wave_data import WaveData

        return WaveData
    raise AttributeError(f"module 'netcog.ext' has no attribute '{name}'")
