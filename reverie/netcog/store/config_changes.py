"""Laying the user's choices over a run's saved config."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from netcog.core import registry
from netcog.core.codec import codec_of
from netcog.core.registry import Extension, Kind, Stamp
from netcog.core.system import checked_settings
from netcog.engine.config import Config, Settings
from netcog.memory.retrievers import checked_choice
from netcog.minds.factory import MindFactory
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.town.models import people_of_model
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.vocabulary import KNOWN_ANSWER_MINDS

LARGEST_SEED = 2**63 - 1


def chosen_config(config: Config, factory: MindFactory, seed: int | None = None) -> Config:
    if seed is not None and not 0 <= seed <= LARGEST_SEED:
        raise NetcogError(f"The seed must be a whole number from 0 to {LARGEST_SEED}.")
    mind = factory.settings_over(config.mind)
    if mind.provider == "hf" or mind.name in KNOWN_ANSWER_MINDS:
        raise NetcogError(
            f"{mind.name} can answer surveys but cannot live in the town. Step the town with "
            f"another mind, then: netcog survey RUN WAVE --mind {mind.name}"
        )
    chosen = replace(
        config,
        seed=config.seed if seed is None else seed,
        mind=mind,
        embedder=factory.embedder_over(config.embedder),
        settings=settings_over(config.settings, factory.choices.town),
    )
    return with_stamps(chosen, chosen.extensions_needed())


def changed_config(config: Config, factory: MindFactory, seed: int | None = None) -> Config:
    """The chosen config, for a run that has begun."""
    chosen = chosen_config(config, factory, seed)
    check_changeable(config.settings, chosen.settings)
    return chosen


def check_changeable(old: Settings, new: Settings) -> None:
    if old.dormant != new.dormant:
        raise NetcogError(
            "Who is dormant is settled when a run is made from a town, and cannot change later or "
            "differ between arms. Bring them in with the act newcomer."
        )
    check_no_model_added(old, new)
    for name, settings in new.systems.items():
        if registry.lookup("model", name) and settings != old.systems[name]:
            casts = (people_of_model(name, one) for one in (old.systems[name], settings))
            if len({(one.residents, one.model_state) for one in casts}) > 1:
                raise NetcogError(
                    f"That setting changes the people of {name}, who are settled when a run is "
                    "made. Start a new run with it, or in a protocol put it in a [sweep]."
                )


def check_no_model_added(old: Settings, new: Settings) -> None:
    for name in sorted(new.systems.keys() - old.systems.keys()):
        if registry.lookup("model", name):
            raise NetcogError(
                f"{name} has people of its own, and cannot be added to others. Leave out its "
                f"settings, or start a new run with --from {name}."
            )


def with_stamps(config: Config, used: Iterable[tuple[Kind, str]]) -> Config:
    """Record the current code of the plug-ins in `used`. One that is not loaded keeps its stamp."""
    stamps = {(one.kind, one.name): one for one in (*config.plugins, *stamps_of(used))}
    return replace(config, plugins=tuple(stamps.values()))


def stamps_of(used: Iterable[tuple[Kind, str]]) -> list[Stamp]:
    found = (_lookup(kind, name) for kind, name in used)
    return [one.stamp for one in found if one and one.stamp]


def check_loaded(
    file: RunFile, needed: Iterable[tuple[Kind, str]], recorded: Iterable[Stamp] = ()
) -> None:
    if missing := [name for kind, name in needed if not _lookup(kind, name)]:
        stamps = {one.name: one for one in (*file.checkpoint().config.plugins, *recorded)}
        raise _not_loaded(
            f"The run '{file.path.parent.name}'", [stamps.get(name, name) for name in missing]
        )


def check_stamps_loaded(who: str, stamps: Iterable[Stamp]) -> None:
    if missing := [one for one in stamps if not registry.lookup(one.kind, one.name)]:
        raise _not_loaded(who, missing)


def edited(stamps: Iterable[Stamp]) -> list[Stamp]:
    """Those of the stamps whose plug-in is loaded, and now has other code."""
    return [
        one
        for one in stamps
        if any(now.digest != one.digest for now in stamps_of([(one.kind, one.name)]))
    ]


def _not_loaded(who: str, missing: Iterable[Stamp | str]) -> NetcogError:
    return NetcogError(
        f"{who} needs {' and '.join(map(str, missing))}. netcog never runs code just because a "
        "stored file names it. If you trust it, load it with --plugin FILE, or in Python."
    )


def _lookup(kind: Kind, name: str) -> Extension | None:
    return registry.lookup_system(name) if kind == "system" else registry.lookup(kind, name)


def settings_over(saved: Settings, changes: Mapping[str, Any]) -> Settings:
    """A system is switched on by `NAME = true`, or by any setting of it, `NAME.KEY = VALUE`."""
    values = asdict(saved)
    systems = values.pop("systems")
    for key, value in flat_changes(changes).items():
        name, _, inner = key.partition(".")
        if key in values:
            if isinstance(value, bool) and type(values[key]) in (int, float):
                raise NetcogError(f"The town setting {key} takes a number, not true or false.")
            values[key] = value
        elif not (system := _lookup("system", name)):
            known = [*values, *registry.of_kind("system")]
            raise NetcogError(
                f"'{key}' is not a setting of the town.{did_you_mean(key, known)} Its settings "
                f"are {', '.join(known)}. A system of your own needs --plugin FILE."
            )
        elif inner or _is_true(key, value):
            given = systems.get(name, {}) | ({inner: value} if inner else {})
            systems[name] = checked_settings(system, given)
        else:
            systems.pop(name, None)
    if values["retriever"] != saved.retriever:
        values["retriever"] = checked_choice(str(values["retriever"]))
    try:
        values["systems"] = systems
        return codec_of(Settings).validate_python(values) if changes else saved
    except ValidationError as error:
        first = error.errors()[0]
        raise NetcogError(f"The town setting {first['loc'][0]}: {first['msg']}.") from None


def flat_changes(changes: Mapping[str, Any]) -> dict[str, Any]:
    """With tidied keys, and a system's table of settings as dotted keys."""
    flat: dict[str, Any] = {}
    for typed, value in changes.items():
        key = typed.strip().casefold().replace("-", "_")
        if isinstance(value, Mapping) and "." not in key:
            flat |= flat_changes({f"{key}.{inner}": one for inner, one in value.items()}) or {
                key: True
            }
        else:
            flat[key] = value
    return flat


def setting_in(settings: Settings, key: str) -> Any:
    name, _, inner = key.partition(".")
    if key in vars(settings):
        return getattr(settings, key)
    return settings.systems.get(name, {}).get(inner) if inner else name in settings.systems


def _is_true(key: str, value: object) -> bool:
    try:
        return TypeAdapter(bool).validate_python(value)
    except ValidationError:
        raise NetcogError(f"Switch the system {key} on or off with true or false.") from None


def changes_between(old: Config, new: Config) -> str:
    """The end of a sentence, such as "the temperature is 0.5 (it was 1.0)."."""

    def shown(config: Config) -> dict[str, object]:
        settings = asdict(config.mind)
        del settings["prompts"], settings["folder_prompts"]
        settings |= asdict(config.settings)
        for name, own in settings.pop("systems").items():
            settings |= {f"system {name}": "on", **{f"{name}.{k}": v for k, v in own.items()}}
        return {"mind": settings.pop("name"), "embedder": config.embedder, **settings}

    def told(key: str, values: dict[str, object]) -> object:
        missing = "off" if key.startswith("system ") else "unset"
        return missing if values.get(key) is None else values[key]

    before, after = shown(old), shown(new)
    changes = [
        f"the {key} is {told(key, after)} (it was {told(key, before)})"
        for key in after | before
        if after.get(key) != before.get(key)
    ]
    earlier = {(one.kind, one.name): one.digest for one in old.plugins}
    changes += [
        f"{one} has other code than before"
        for one in new.plugins
        if earlier.get((one.kind, one.name), one.digest) != one.digest
    ]
    return " and ".join(changes or ["the prompts are as now in their folders"]) + "."


def check_same_seed(storage: Storage, name: str, seed: int | None) -> None:
    with RunFile.open(storage.folder_of(name)) as file:
        own = file.checkpoint().config.seed
    if seed not in (None, own):
        raise NetcogError(
            f"'{name}' has seed {own}, and keeps it. For another, fork it: "
            f"netcog run NEW --from {name} --seed {seed} --steps N"
        )
