"""One replicate's job: a burn-in, and a fork of it for each arm with that arm's events."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from netcog.core import registry
from netcog.engine.acts import (
    POLICY_LABEL,
    Announce,
    EventAct,
    Gather,
    Isolate,
    Tell,
    check,
    is_about_a_pair,
    people_in,
    story_text,
)
from netcog.engine.config import Settings
from netcog.engine.founding import found_world
from netcog.experiment.execution.jobs import Job
from netcog.experiment.execution.scripts import Script, Survey, Task, TimedAct
from netcog.experiment.protocols.dry_run import DryRun
from netcog.experiment.protocols.layout import Origin, Surveyed, factory_for, request_for
from netcog.experiment.protocols.outcomes import (
    NOTHING,
    ON_PERCEIVED_TIES,
    check_comparable,
    instrument_for,
    measure_names,
    needs_pair,
    needs_target,
    own_outcome_names,
    possible_outcomes,
)
from netcog.experiment.protocols.schema import CONTROL, Replicated
from netcog.experiment.protocols.timeline import Timeline, groups_of
from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.minds.settings import MindSettings
from netcog.scenario.schema import Scenario
from netcog.store.config_changes import check_changeable, settings_over
from netcog.store.storage import check_name
from netcog.survey.instruments import RECENT_TALK
from netcog.survey.request import WaveRequest, questions_for
from netcog.survey.statements import typed_statements
from netcog.town.policy import Lever
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, NEWS
from netcog_analysis.experiment.design import Contrast, Panel

_Stories = Mapping[str, Tell | Gather | Announce]


def replicate_job(
    stem: str,
    surveyed: Sequence[Surveyed],
    origin: Origin,
    past: Sequence[TimedAct],
    panels: Sequence[Panel],
    scenario_in: Callable[[Path], Scenario],
    *,
    is_first: bool,
) -> Job:
    protocol, town, start = surveyed[0].condition.protocol, origin.town, origin.step or 0
    arms = protocol.chosen_arms if protocol.waves_after else {}
    parting = start + protocol.burn_in_steps
    end = parting + max(protocol.waves_after, default=0)

    timeline = Timeline(town, origin.config.seed, range(start, end), parting, scenario_in)
    timeline.reserve_labels(
        [*protocol.event, *(event for arm in arms.values() for event in arm.event)],
        DryRun(len(town.roster)).through(past).stories,
    )
    common = timeline.placed(protocol.event)
    early = [one for one in common if one.step < parting]
    scripts: list[Script] = []
    stories = DryRun(len(town.roster)).through([*past, *common]).stories
    told: dict[str, _Stories] = {}
    for name, arm in arms.items():
        settings = settings_over(origin.config.settings, arm.town_settings)
        check_changeable(origin.config.settings, settings)
        target = arm.target and timeline.person(arm.target, parting)
        own = (
            [TimedAct(parting, Isolate(target, arm.initiate_only))]
            if target and arm.isolate
            else []
        )
        events = timeline.placed(arm.event, name)
        done = _in_order(*common[len(early) :], *own, *events)
        naming = (one.act for one in events if people_in(one.act))
        try:
            _check_levers([*early, *done] * is_first, origin, settings)
            told[name] = DryRun(len(town.roster)).through([*past, *early, *done]).stories
        except NetcogError as error:
            raise NetcogError(f"arm {name}: {error}") from None
        stories |= {label: act for label, act in told[name].items() if label not in stories}
        scripts.append(
            Script(
                check_name(f"{stem}-{name}", "run"),
                parting,
                end,
                done,
                parent=f"{stem}-burn-in",
                arm=name,
                target=target,
                focus=next((act for act in naming if not isinstance(act, EventAct)), None),
                stream=name if arm.new_stream else "",
                town_settings=arm.town_settings,
            )
        )

    asked: list[tuple[Panel, str, MindSettings, WaveRequest]] = []
    for one in surveyed:
        condition = one.condition.protocol
        _check_primary(condition, origin, stories, told)
        _check_subjects(condition, {one.arm: one for one in scripts})
        if not condition.is_surveyed:
            continue
        mind = factory_for(condition).settings_over(origin.config.mind)
        minds = [replace(mind, name=name) for name in condition.survey_minds] or [mind]
        request = _request(condition, origin, minds, stories, parting)
        # At 10 MB a wave, one replicate's retrieval scores are enough to draw them.
        is_drawn = is_first and not condition.is_what_if
        request = replace(request, switches={"retrieval_log": is_drawn} | request.switches)
        asked += [
            (panel, one.wave_ending, mind, request)
            for panel, mind in zip(panels, minds, strict=True)
        ]

    def waves(step: int, after: int | None) -> Iterator[Survey]:
        for panel, ending, mind, request in asked:
            name = panel.pre if after is None else panel.post[after]
            yield Survey(step, check_name(name + ending, "wave"), mind, request)

    later = [wave for after in protocol.waves_after for wave in waves(parting + after, after)]
    root = check_name(f"{stem}-burn-in", "run")
    burn_in = Script(root, start, parting, (*early, *waves(parting, None)))
    forks = (replace(one, actions=_in_order(*later, *one.actions)) for one in scripts)
    return Job((burn_in, *forks), protocol.targets, timeline.lots)


def _in_order(*actions: Task) -> tuple[Task, ...]:
    """Sort tasks by step. Those of one step keep their order."""
    return tuple(sorted(actions, key=lambda action: action.step))


def _check_levers(tasks: Sequence[Task], origin: Origin, settings: Settings) -> None:
    """Otherwise each replicate would fail only after its burn-in had been paid for."""
    done = [one.act for one in tasks if isinstance(one, TimedAct)]
    levers = [lever for act in done if isinstance(act, Announce) for lever in act.levers]
    levers += (act for act in done if isinstance(act, Lever) and act.amount)
    if levers and "economy" not in settings.systems:
        raise NetcogError("it has a lever. Put economy = true under [town_settings].")
    if levers:
        config = replace(origin.config, settings=settings)
        world = found_world(origin.town, config, Vectors(WordLlamaEmbedder()))
        for lever in levers:
            check(world, lever)


def _check_primary(
    protocol: Replicated, origin: Origin, stories: _Stories, told: Mapping[str, _Stories]
) -> None:
    primary, usual = protocol.primary_outcome, origin.config.settings.opinions
    with_policy = {name for name, own in told.items() if POLICY_LABEL in own}
    with_moods = with_policy | {
        name
        for name, arm in protocol.chosen_arms.items()
        if arm.town_settings.get("opinions", usual) != "auto"
    }
    known = possible_outcomes(stories, groups_of(origin.town), has_moods=bool(with_moods))
    for arm in protocol.chosen_arms.values():
        settings = settings_over(origin.config.settings, arm.town_settings)
        known += measure_names(settings, origin.town.model, groups_of(origin.town))
    own: dict[str, str] = {}
    if protocol.is_surveyed:
        own = own_outcome_names(request_for(protocol, origin, protocol.instruments).own_instruments)
    elif registry.lookup("outcome", primary) or instrument_for(primary) or protocol.survey_minds:
        needy = "survey_minds" if protocol.survey_minds else f"the primary outcome {primary}"
        raise NetcogError(f"{needy} needs a wave. Give instruments other than {NOTHING}.")
    known = list(dict.fromkeys([*known, *own]))
    if primary not in known:
        particular = [name for name in known if not registry.lookup("outcome", name)]
        raise NetcogError(
            f"unknown primary_outcome '{primary}'.{did_you_mean(primary, known)} With this "
            f"protocol's town and events, choose from {', '.join(particular)}, or an outcome "
            "that 'netcog plugins' lists."
        )
    contrasts = protocol.chosen_contrasts or [Contrast(CONTROL, CONTROL)]
    check_comparable(primary, contrasts, with_policy, with_moods)


def _check_subjects(protocol: Replicated, scripts: Mapping[str, Script]) -> None:
    primary = protocol.primary_outcome
    if protocol.is_single_arm and (needs_target(primary) or needs_pair(primary)):
        raise NetcogError(
            f"the primary outcome {primary} is about the people of a shock. Add an arm with one."
        )
    for script in (scripts[one.arm] for one in protocol.chosen_contrasts):
        has_pair = bool(script.focus and is_about_a_pair(script.focus))
        if needs_pair(primary) and not has_pair:
            raise NetcogError(
                f"the primary outcome {primary} is about a pair, and the arm '{script.arm}' has "
                "none. Give it an event such as cut, introduce or rumour."
            )
        if needs_target(primary) and not (script.target or (script.focus and not has_pair)):
            other = ' Or, for its pair, give primary_outcome = "perceived_recent_tie".' * has_pair
            raise NetcogError(
                f"the primary outcome {primary} is about a target, and the arm '{script.arm}' has "
                f'none. Give it one, as in target = "hub", perhaps with isolate = false.{other}'
            )


def _request(
    protocol: Replicated, origin: Origin, minds: list[MindSettings], stories: _Stories, parting: int
) -> WaveRequest:
    primary, window = protocol.primary_outcome, protocol.window_steps
    request = request_for(protocol, origin, protocol.instruments)
    for mind in minds:
        asked, _ = questions_for(request, mind)
    names = {instrument.name.partition(":")[0] for instrument in asked}
    needed = instrument_for(primary) or own_outcome_names(request.own_instruments).get(primary)
    if needed and names.isdisjoint(ALL_TIE_QUESTIONS if primary in ON_PERCEIVED_TIES else [needed]):
        raise NetcogError(
            f"the primary outcome {primary} needs the instrument {needed}. Add it "
            "to instruments, or choose another primary_outcome."
        )
    if names == {NEWS} and not stories:
        raise NetcogError(
            f"the instrument {NEWS} has nothing to ask about, because no event tells, gathers or "
            "announces. Add such an event, or another instrument."
        )
    if window > parting and (RECENT_TALK in asked or not protocol.is_what_if):
        raise NetcogError(
            f"the window of {window} steps is longer than the {parting} before the shock, so the "
            "first wave could not ask the same. Give a shorter window or a longer burn_in"
            f"{f', or leave out {RECENT_TALK.name}' * protocol.is_what_if}."
        )
    return replace(
        request,
        window=window if RECENT_TALK in asked else None,
        statements=typed_statements(f"{label}={story_text(act)}" for label, act in stories.items()),
    )
