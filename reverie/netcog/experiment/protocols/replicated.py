"""Laying out a protocol of replicates: its conditions, its seeds and where each starts."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from netcog.core.chance import Key
from netcog.engine.config import Config, Settings
from netcog.engine.journal import EventKind
from netcog.experiment.protocols.arms import replicate_job
from netcog.experiment.protocols.layout import (
    Layout,
    Origin,
    Slot,
    Surveyed,
    factory_for,
    origin_of,
    past_of,
)
from netcog.experiment.protocols.reading import Condition, conditions_of
from netcog.experiment.protocols.schema import NOTHING_TO_COMPARE, Replicated
from netcog.scenario.schema import USUAL_AGENTS, read_scenario
from netcog.store import eventlog
from netcog.store.config_changes import chosen_config
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage, check_name
from netcog.town.models import without_map
from netcog.town.sources.generated.folder import generated_town
from netcog.town.sources.generated.recipe import Recipe
from netcog.town.sources.toml_files import validated
from netcog.town.town import Town
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.vocabulary import has_language_model
from netcog_analysis.experiment.design import SURVEY_MIND, Panel

DEFAULT_TOWN = "base_the_ville_n15"
_GENERATED = "generated"
_MOST_RUNS = 10_000


def replicated_layout(
    storage: Storage, name: str, protocol: Replicated, path: Path, *, shares_towns: bool = True
) -> Layout:
    """Conditions that differ only in how they are surveyed share their runs, if `shares_towns`."""
    conditions = conditions_of(protocol, path)
    layout = Layout(panels=_panels(protocol), factors=_factors(protocol, conditions))
    if protocol.is_single_arm and not layout.factors:
        raise NetcogError(f"{NOTHING_TO_COMPARE}.")
    groups: dict[str, dict[int, Condition]] = defaultdict(dict)
    for place, condition in enumerate(conditions, start=1):
        groups[_as_lived(condition.protocol) if shares_towns else str(place)][place] = condition
    n_runs = len(groups) * protocol.n_replicates * (1 + len(protocol.chosen_arms))
    if n_runs > _MOST_RUNS:
        raise NetcogError(
            f"that makes {n_runs:,} runs, and the limit is {_MOST_RUNS:,}. Split the experiment."
        )
    if len({tuple(one.protocol.waves_after) for one in conditions}) > 1:
        raise NetcogError("post_waves follows burn_in unless it is given. To sweep that, give it.")
    scenario_in = cache(read_scenario)
    for group in groups.values():
        first = min(group)
        surveyed = [Surveyed(one, f"-c{place}" * (place != first)) for place, one in group.items()]
        is_numbered = len(groups) > 1 or (protocol.sweep and len(conditions) == 1)
        prefix = f"{name}-c{first}" if is_numbered else name
        stems = [f"{prefix}-r{number:02}" for number in range(1, protocol.n_replicates + 1)]
        origins = _origins(storage, group[first].protocol, [f"{stem}-burn-in" for stem in stems])
        for number, (stem, origin) in enumerate(zip(stems, origins, strict=True), start=1):
            past = past_of(storage, origin, f"{stem}-burn-in")
            job = replicate_job(
                stem, surveyed, origin, past, layout.panels, scenario_in, is_first=number == 1
            )
            layout.slots.append(Slot(job, origin, number, surveyed))
    return layout


def _factors(protocol: Replicated, conditions: list[Condition]) -> dict[str, tuple[str, ...]]:
    factors = {
        key: tuple(dict.fromkeys(one.levels[key] for one in conditions))
        for key in conditions[0].levels
    }
    factors[SURVEY_MIND] = tuple(protocol.survey_minds)
    return {key: levels for key, levels in factors.items() if len(levels) > 1}


def _as_lived(condition: Replicated) -> str:
    """The condition without the keys that only its surveys read."""
    lived = condition.model_dump(mode="json", exclude={"wave", "window"})
    # Without `mind`, the runs that it starts from keep theirs, which may be a language model.
    if not has_language_model(condition.mind) and (condition.mind or not condition.from_runs):
        lived["model"] = lived["model"].get("embedder")
    return repr(lived)


def _panels(protocol: Replicated) -> list[Panel]:
    """The waves of each survey mind: "pre" and "post" for the first, "pre-MIND" for the others."""
    endings = ["", *(f"-{re.sub(r'[^a-zA-Z0-9]+', '_', m)}" for m in protocol.survey_minds[1:])]
    if len(set(endings)) < len(endings):
        raise NetcogError("two of survey_minds differ only in punctuation. Remove one.")
    after = protocol.waves_after
    names = {steps: "post" if len(after) == 1 else f"post{steps}" for steps in after}
    return [
        Panel(
            check_name(f"pre{end}", "wave"),
            {k: check_name(v + end, "wave") for k, v in names.items()},
        )
        for end in endings
    ]


def _recipe(protocol: Replicated) -> Recipe | None:
    if protocol.scenario is None:
        return protocol.generate
    path, given = Path(protocol.scenario), protocol.generate
    # A saved protocol has every default spelt out, and those must not hide the scenario's keys.
    own = given.model_dump(exclude_defaults=True) if given else {"agents": USUAL_AGENTS}
    return validated(path, read_scenario(path).town_keys | own, Recipe)


def _generated(protocol: Replicated, recipe: Recipe) -> Town:
    if protocol.scenario is None:
        return generated_town(_GENERATED, recipe)
    scenario = read_scenario(path := Path(protocol.scenario))
    town = generated_town(_GENERATED, recipe, scenario.characters(path))
    town = replace(town, notes=tuple(scenario.notes))
    return without_map(town, protocol.town) if protocol.town else town


def _origins(storage: Storage, protocol: Replicated, roots: list[str]) -> list[Origin]:
    if not protocol.from_runs:
        if recipe := _recipe(protocol):
            town, factory = _generated(protocol, recipe), factory_for(protocol)
            config = Config(settings=Settings(systems={town.model: {}} if town.model else {}))
            base = Origin(town, chosen_config(config, factory, protocol.seed), factory, _GENERATED)
        else:
            base = origin_of(storage, protocol.town or DEFAULT_TOWN, protocol, roots[0])
        if base.step is not None:
            raise NetcogError(f"'{protocol.town}' is a run, not a base town. List it in from_runs.")
        # The same in every condition, so that conditions differ only by what is swept.
        keys = (Key(protocol.seed, "", "", "replicate", number) for number in range(len(roots)))
        seeds = (key.between(0, 2**40, "seed") for key in keys)
        return [replace(base, config=replace(base.config, seed=seed)) for seed in seeds]
    origins = [
        origin_of(storage, source, protocol, root)
        for source, root in zip(protocol.from_runs, roots, strict=False)
    ]
    _check_independent(storage, dict(zip(protocol.from_runs, origins, strict=False)), len(origins))
    return origins


def _check_independent(storage: Storage, origins: dict[str, Origin], wanted: int) -> None:
    if len(origins) < wanted:
        raise NetcogError("from_runs has a run twice. Each replicate needs a burn-in of its own.")
    seen: dict[object, str] = {}
    for source, origin in origins.items():
        if origin.step is None:
            raise NetcogError(f"'{source}' in from_runs is a base town. Give it as town instead.")
        with RunFile.open(storage.folder_of(origin.source)) as file:
            kinds = (EventKind.ISOLATE, EventKind.RELEASE)
            if eventlog.events(file, *kinds, until=origin.step - 1):
                raise NetcogError(
                    f"'{source}' was shocked before step {origin.step}. Start from the step of its "
                    "first shock, or an earlier one, as in RUN@1800."
                )
            talks = eventlog.conversations(file, until=origin.step)
            opening = talks and (file.family, talks[0].event, talks[0].step, talks[0].speakers)
        for mark in filter(None, ((origin.town.name, origin.config.seed), opening)):
            if (twin := seen.setdefault(mark, source)) != source:
                raise NetcogError(
                    f"'{twin}' and '{source}' share their seed or their past, so they are one "
                    "replicate, not two. Keep one, and add runs that began with other seeds."
                )
    if len({origin.config.mind.name for origin in origins.values()}) > 1:
        raise NetcogError("from_runs were lived by different minds. Say which goes on, with mind.")
