"""A wave's plan: all its settings, saved so that it can be resumed, retried and replayed."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from netcog.core.added_fields import Added
from netcog.core.clock import STEPS_PER_HOUR
from netcog.core.codec import decode, encode
from netcog.core.registry import Kind, Stamp
from netcog.engine.journal import EventKind
from netcog.memory.retrievers import STANDARD, checked_choice, name_in
from netcog.minds.factory import MindFactory
from netcog.minds.settings import MindSettings
from netcog.store import eventlog, schema, spread
from netcog.store.runfile import RunFile
from netcog.store.storage import check_name
from netcog.store.survey_folder import survey_dir_of, wave_steps
from netcog.survey.instruments import (
    INSTRUMENTS,
    NEWS,
    RECENT_TALK,
    TRAIT_INVENTORY,
    Instrument,
    layer_instruments,
)
from netcog.survey.logged_facts import Past
from netcog.survey.options import WaveOptions, chosen_options, upgraded
from netcog.survey.request import WaveRequest, questions_for
from netcog.survey.sizing import SampleRequest, check_size, design_for
from netcog.survey.statements import Statement, statements_for
from netcog.survey.tie_forms import TieForm, usual_form
from netcog.town.text.names import resolve_names
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.json_files import read_object
from netcog_analysis.data.sample_design import SampleDesign

_LONGEST_DEFAULT_WINDOW = 8 * STEPS_PER_HOUR
_SHOCKS = (EventKind.ISOLATE, EventKind.REMOVE)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WavePlan:
    wave: str
    step: int
    last_planted: int
    seed: int
    stream: str
    mind: MindSettings
    embedder: str
    respondents: tuple[str, ...]
    instruments: tuple[Instrument, ...] = INSTRUMENTS
    options: WaveOptions = field(default_factory=WaveOptions)
    rounds: int = 1
    """One more for each `--retry-failed`."""
    window: int | None = None
    """How many steps back `micro_tie_recent` asks."""
    arm: str = ""
    """Lets the `random` respondent answer differently in forks that share their random draws."""
    control: tuple[str, str] | None = None
    """Which control this wave was taken as, and of which wave."""
    sample: SampleDesign | None = None
    """None for a full wave. Removed respondents stay in the design, for waves at earlier steps."""
    statements: tuple[Statement, ...] = ()
    """What `news` asks about."""
    order_of: str | None = None
    """The wave whose order of names this one reuses, so that a control changes only one thing."""
    retriever: str = STANDARD
    plugins: Added[tuple[Stamp, ...]] = ()
    """The code that answered it."""

    def extensions_needed(self) -> list[tuple[Kind, str]]:
        retriever = name_in(self.retriever)
        return [*(("mind", name) for name in self.mind.plugins), ("retriever", retriever)]

    @property
    def is_of_traits_alone(self) -> bool:
        """Such a wave is about nothing in the town, so later waves take no default from it."""
        return set(self.instruments) <= set(TRAIT_INVENTORY)

    @property
    def asks_ties(self) -> bool:
        return any(instrument.form == "tie" for instrument in self.instruments)


def plan_at(
    file: RunFile, wave: str, step: int | None, factory: MindFactory, named: Sequence[str] = ()
) -> WavePlan:
    """Plan a default wave at a step, by that step's mind unless the user chose another."""
    with file.frozen():
        step = file.checkpoint().step if step is None else step
        eventlog.check_reached(file, step)
        config, planted = file.checkpoint(step).config, eventlog.last_planted(file, step)
    mind, embedder = factory.settings_over(config.mind), factory.embedder_over(config.embedder)
    roster, arm = _still_there(named or file.town.roster, file, step), file.path.parent.name
    return WavePlan(
        wave,
        step,
        planted,
        config.seed,
        config.stream,
        mind,
        embedder,
        roster,
        arm=arm,
        retriever=config.settings.retriever,
    )


def _still_there(names: Sequence[str], file: RunFile, step: int) -> tuple[str, ...]:
    gone = spread.removed(file, step)
    if there := tuple(name for name in names if name not in gone):
        return there
    if not any(gone[name] for name in names):
        raise NetcogError(
            f"{', '.join(names)} is not in the town at step {step}. Ask someone else."
        )
    raise NetcogError(
        f"{', '.join(names)} has been removed from the town, and cannot be asked. Ask someone "
        f"else, or go back with --at {min(gone[name] for name in names)}."
    )


def plan_wave(file: RunFile, wave: str, request: WaveRequest, factory: MindFactory) -> WavePlan:
    path = formats.wave_path(survey_dir_of(file), check_name(wave, "wave"))
    saved, is_finished = saved_plans(file).get(wave, (None, None))
    if request.retry_failed and saved and is_finished:
        if (
            request.at not in (None, saved.step)
            or _as_requested(saved, request, factory, file) != saved
        ):
            raise NetcogError(
                f"--retry-failed asks the wave '{wave}' exactly as before. Leave out the options "
                "and prompt files that change it, or take a new wave."
            )
        return replace(saved, rounds=saved.rounds + 1)
    if request.retry_failed and saved is None:
        hint = did_you_mean(wave, saved_plans(file))
        raise NetcogError(f"There is no wave '{wave}' to retry.{hint} 'netcog status' lists them.")
    has_files = path.exists() and not (saved is None and _was_stranded(file, wave))
    if saved and not is_finished and request.at in (None, saved.step):
        plan = _as_requested(saved, request, factory, file)
        if plan == saved or not has_files:
            _log.warning("Going on with the unfinished wave '%s', of step %d.", wave, saved.step)
            return plan
    if has_files:
        raise NetcogError(
            f"The run '{file.path.parent.name}' already has a wave named '{wave}' ({path}). "
            "Choose another name, or ask its failed questions again with --retry-failed."
        )
    fresh = plan_at(file, wave, request.at, factory)
    plan = _as_requested(fresh, request, factory, file, is_new=True)
    return replace(plan, order_of=_wave_controlled(plan, file))


def _was_stranded(file: RunFile, wave: str) -> bool:
    """Whether version 0.1.0 was killed after writing a free wave's files but before its row.

    A model's wave always saved its row first, so paid answers are never mistaken for such files.
    """
    folder = survey_dir_of(file)
    meta, provenance = formats.wave_meta_path(folder, wave), formats.provenance_path(folder, wave)
    return (
        meta.exists()
        and provenance.exists()
        and read_object(meta).get("wave_id") == wave  # Some disks do not tell PRE from pre.
        and read_object(meta).get("sim_code") == file.path.parent.name
        and read_object(provenance).get("sampling") is None
    )


def _as_requested(
    plan: WavePlan,
    request: WaveRequest,
    factory: MindFactory,
    file: RunFile,
    *,
    is_new: bool = False,
) -> WavePlan:
    mind, roster = factory.settings_over(plan.mind), file.town.roster
    named = tuple(sorted(set(resolve_names(request.respondents, roster))))
    usual_questions, options = plan.instruments, plan.options
    if is_new:
        options = replace(options, tie_form=usual_form(mind, _forms_so_far(file)))
        usual_questions = _usual_questions(plan, request, options, file)
    instruments, options = questions_for(request, mind, usual_questions, options)
    statements = (
        statements_for(file, plan.step, plan.last_planted, request.statements, plan.statements)
        if NEWS in instruments
        else ()
    )
    instruments = tuple(one for one in instruments if statements or one != NEWS)
    if not instruments:
        raise NetcogError(
            f"There is no news to ask about at step {plan.step}. Plant some with 'netcog tell', "
            "or give a statement of your own with --statement LABEL=TEXT."
        )
    sample = _chosen_sample(plan, request.sample, named, instruments, file, is_new)
    usual = roster if plan.sample else plan.respondents
    return replace(
        plan,
        mind=mind,
        embedder=factory.embedder_over(plan.embedder),
        respondents=_still_there([*sample.draws] if sample else named or usual, file, plan.step),
        sample=sample,
        statements=statements,
        instruments=instruments,
        options=options,
        retriever=checked_choice(request.retriever) if request.retriever else plan.retriever,
        window=_chosen_window(plan, request, RECENT_TALK in instruments, file),
    )


def _usual_questions(
    plan: WavePlan, request: WaveRequest, options: WaveOptions, file: RunFile
) -> tuple[Instrument, ...]:
    """A model's people do not talk, so if their systems make ties, only those are asked about."""
    form = chosen_options(options, request.switches, request.tie_form, None).tie_form
    is_askable = form != "pairwise" and not request.switches.get("paraphrase")
    layers = layer_instruments(file.checkpoint(plan.step).config.settings.systems) * is_askable
    return (*(() if layers and file.town.model else plan.instruments), *layers, NEWS)


def _wave_controlled(plan: WavePlan, file: RunFile) -> str | None:
    """For a wave taken with a control's flag, find the first ordinary wave of its step."""
    ordinary = (
        one.wave
        for one, digest in saved_plans(file).values()
        if digest and one.step == plan.step and not (one.control or one.options.is_a_control)
    )
    return next(ordinary, None) if plan.options.is_a_control else None


def _forms_so_far(file: RunFile) -> list[tuple[MindSettings, TieForm]]:
    return [
        (plan.mind, plan.options.tie_form)
        for plan, digest in saved_plans(file).values()
        if digest and plan.asks_ties and not plan.control
    ]


def _chosen_sample(
    plan: WavePlan,
    request: SampleRequest,
    named: tuple[str, ...],
    instruments: Sequence[Instrument],
    file: RunFile,
    is_new: bool,
) -> SampleDesign | None:
    """Choose a wave's sample. A resumed wave keeps its own, whatever has happened since."""
    n_agents = len(file.town.roster)
    if not (is_new or request.is_sampled is not None or request.is_sized):
        request = replace(request, is_sampled=plan.sample is not None)
    saved = (one for one, _ in saved_plans(file).values() if not one.is_of_traits_alone)
    earlier = [*saved] if is_new else [plan]
    is_sampled = request.applies(n_agents, any(one.sample for one in earlier[-1:]))
    check_size(request, is_sampled, n_agents, len(named), instruments)
    if not is_sampled:
        return None
    if plan.sample and plan.sample.is_named and not request.respondents:
        named = named or tuple(plan.sample.draws)
    shocks = eventlog.events(file, *_SHOCKS, until=file.checkpoint().step)
    cover = [*request.cover, *(shock.agent for shock in shocks if is_new)]
    designs = [one.sample for one in earlier if one.sample]
    past = Past(file, plan.step, plan.last_planted)
    return design_for(file, past, plan.seed, replace(request, cover=cover), named, designs)


def _chosen_window(
    plan: WavePlan, request: WaveRequest, is_needed: bool, file: RunFile
) -> int | None:
    if request.window is not None and not is_needed:
        raise NetcogError(
            f"--window belongs to the instrument {RECENT_TALK.name}. Add it to --instruments; or, "
            "to score other answers against a window, give --window to 'netcog analyze'."
        )
    if request.window is not None and not 1 <= request.window <= plan.step:
        raise NetcogError(
            f"--window must be from 1 to {plan.step:,} steps, the length of the run at this wave."
        )
    return (request.window or plan.window or _default_window(plan, file)) if is_needed else None


def _default_window(plan: WavePlan, file: RunFile) -> int:
    """Return the steps since the last shock, or else the last wave, or else a capped default."""
    shocks = [one.step for one in eventlog.events(file, *_SHOCKS, until=plan.step - 1)]
    saved = saved_plans(file)
    taken = (saved[wave][0] for wave in wave_steps(file))
    waves = [one.step for one in taken if one.step < plan.step and not one.is_of_traits_alone]
    start = max(shocks or waves or [0, plan.step - _LONGEST_DEFAULT_WINDOW])
    return max(plan.step - start, 1)


def saved_plans(file: RunFile) -> dict[str, tuple[WavePlan, str | None]]:
    """Each wave's plan, and the digest of its answers if it was finished."""
    with schema.explained(file.path):
        rows = file.query("SELECT name, plan, digest FROM waves ORDER BY step, rowid")
        return {name: (_decoded(plan), digest) for name, plan, digest in rows}


def _decoded(text: str) -> WavePlan:
    plan = json.loads(text)
    return decode(WavePlan, json.dumps(plan | {"options": upgraded(plan["options"])}))


def save_plan(file: RunFile, plan: WavePlan, digest: str | None) -> None:
    row = (plan.wave, plan.step, plan.last_planted, encode(plan).decode(), digest)
    with file.transaction() as connection:
        connection.execute("REPLACE INTO waves VALUES (?, ?, ?, ?, ?)", row)
