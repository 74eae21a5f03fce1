"""Choosing a retriever with its settings, and running it."""

from collections.abc import Iterable, Mapping
from functools import cache
from inspect import signature
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from netcog.core import registry
from netcog.core.registry import Extension
from netcog.memory.records import Memory
from netcog.memory.retrieval import IMPORTANCE_WEIGHT, RECENCY_WEIGHT, RELEVANCE_WEIGHT
from netcog.memory.search import Search
from netcog_analysis.base.errors import NetcogError, did_you_mean

STANDARD = "standard"

_Weight = Annotated[float, Field(ge=0, le=1000)]


def standard(
    search: Search,
    *,
    recency: _Weight = RECENCY_WEIGHT,
    relevance: _Weight = RELEVANCE_WEIGHT,
    importance: _Weight = IMPORTANCE_WEIGHT,
    decay: Annotated[float, Field(gt=0, le=1)] | None = None,
) -> list[Memory]:
    """By recency, relevance and importance (Park et al. 2023)."""
    return search.best(recency=recency, relevance=relevance, importance=importance, decay=decay)


registry.register("retriever", standard)


def name_in(choice: str) -> str:
    """A choice is a name, perhaps with settings, as in "forgetting:capacity=50,decay=0.3"."""
    return choice.partition(":")[0]


def checked_choice(typed: str) -> str:
    """Check a choice of retriever, and write it in one way, so that equal choices are equal."""
    name, _, given = typed.partition(":")
    retriever = registry.find("retriever", name.strip().casefold())
    settings = _settings_of(retriever.target, retriever.name, given)
    listed = ",".join(f"{key}={settings[key]}" for key in sorted(settings))
    return f"{retriever.name}:{listed}" if listed else retriever.name


def is_unlimited(choice: str) -> bool:
    return bool(_retriever(choice).options.get("unlimited"))


def retrieved_by(choice: str, search: Search) -> list[Memory]:
    retriever = _retriever(choice)
    settings = _settings_of(retriever.target, retriever.name, choice.partition(":")[2])
    limit = None if is_unlimited(choice) else search.limit
    kept: dict[int, Memory] = {}
    with retriever.running():
        chosen = retriever.target(search, **settings)
        if not isinstance(chosen, Iterable) or isinstance(chosen, set | frozenset):
            raise TypeError(f"It must return a list of memories, best first, not {chosen!r:.60}.")
        for memory in chosen:
            if len(kept) == limit:
                break
            if search._may_show(memory):
                kept[memory.id] = memory
    return list(kept.values())


def _retriever(choice: str) -> Extension:
    return registry.find("retriever", name_in(choice))


@cache
def _settings_of(function: Any, name: str, given: str) -> Mapping[str, object]:
    """A retriever's settings are its keyword-only parameters."""
    parameters = signature(function, eval_str=True).parameters.values()
    known = {one.name: one for one in parameters if one.kind == one.KEYWORD_ONLY}
    settings = {}
    for part in filter(str.strip, given.split(",")):
        typed, _, value = part.partition("=")
        if (key := typed.strip().casefold()) not in known or key in settings or not value.strip():
            listed = f"Its settings are {', '.join(known)}" if known else "It has no settings"
            hint = "" if key in known else did_you_mean(key, known)
            raise NetcogError(
                f"The retriever {name} cannot take '{part.strip()}'.{hint} {listed}. Give each "
                "once, as in forgetting:capacity=50,decay=0.3."
            )
        one = known[key]
        kind = type(one.default) if one.annotation is one.empty else one.annotation
        try:
            adapter: TypeAdapter[object] = TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
            settings[key] = adapter.validate_python(value.strip())
        except ValidationError as error:
            raise NetcogError(f"{name}'s setting {key}: {error.errors()[0]['msg']}.") from None
    return settings
