"""Laying the user's choices over a run's saved config."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from netcog.engine.config import Config, Settings
from netcog.minds.access import Access
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog_analysis.errors import NetcogError, did_you_mean
from netcog_analysis.vocabulary import KNOWN_ANSWER_MINDS

LARGEST_SEED = 2**63 - 1


def chosen_config(config: Config, access: Access, seed: int | None = None) -> Config:
    if seed is not None and not 0 <= seed <= LARGEST_SEED:
        raise NetcogError(f"The seed must be a whole number from 0 to {LARGEST_SEED}.")
    mind = access.settings_over(config.mind)
    if mind.provider == "hf" or mind.name in KNOWN_ANSWER_MINDS:
        raise NetcogError(
            f"{mind.name} can answer surveys but cannot live in the town. Step the town with "
            f"another mind, then: netcog survey RUN WAVE --mind {mind.name}"
        )
    return replace(
        config,
        seed=config.seed if seed is None else seed,
        mind=mind,
        embedder=access.embedder_over(config.embedder),
        settings=settings_over(config.settings, access.choices.town),
    )


def settings_over(saved: Settings, changes: Mapping[str, Any]) -> Settings:
    values = asdict(saved)
    for typed, value in changes.items():
        key = typed.strip().casefold().replace("-", "_")
        if key not in values:
            raise NetcogError(
                f"'{typed}' is not a setting of the town.{did_you_mean(key, values)} "
                f"Its settings are {', '.join(values)}."
            )
        values[key] = value
    try:
        return TypeAdapter(Settings).validate_python(values) if changes else saved
    except ValidationError as error:
        first = error.errors()[0]
        raise NetcogError(f"The town setting {first['loc'][0]}: {first['msg']}.") from None


def changes_between(old: Config, new: Config) -> str:
    """The end of a sentence, such as "the temperature is 0.5 (it was 1.0)."."""

    def shown(config: Config) -> dict[str, object]:
        settings = asdict(config.mind)
        del settings["prompts"], settings["folder_prompts"]
        settings |= asdict(config.settings)
        return {"mind": settings.pop("name"), "embedder": config.embedder, **settings}

    before = shown(old)
    changes = [
        f"the {key} is {value} (it was {'unset' if before[key] is None else before[key]})"
        for key, value in shown(new).items()
        if value != before[key]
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
