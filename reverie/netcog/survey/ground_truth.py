"""The ground-truth files, made from the event log and never from anyone's memory."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import combinations

from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.survey_folder import survey_dir_of, wave_steps
from netcog.survey.past import Past
from netcog.survey.plan import WavePlan
from netcog.world.clock import STEPS_PER_HOUR, Clock
from netcog.world.townmap import building_of, where
from netcog_analysis import formats
from netcog_analysis.output import csv_text, write_text

_RECENT_STEPS = 8 * STEPS_PER_HOUR
_LEAST_SHARE_AT_WORK = 0.1


@dataclass(frozen=True)
class GroundTruth:
    """The text of each file."""

    chats: str
    edges: str
    background: str
    has_history: bool
    affiliations: str | None


def ground_truth_of(file: RunFile, plan: WavePlan, past: Past) -> GroundTruth:
    wave, step, run = plan.wave, plan.step, file.path.parent.name
    clock, roster = Clock(file.town.start), file.town.roster
    now = clock.time_at(step)

    talks = past.talks
    chats = (
        (run, step, now, clock.time_at(t.step), *t.pair, len(t.utterances), _description(t))
        for t in talks
    )
    ever = eventlog.count_by_pair(talks)
    lately = eventlog.count_by_pair(talk for talk in talks if talk.step >= step - _RECENT_STEPS)
    edges = (
        (wave, step, now, *pair, int(pair in ever), int(pair in lately), ever[pair], lately[pair])
        for pair in combinations(roster, 2)
    )
    return GroundTruth(
        csv_text(formats.CHAT_COLUMNS, chats),
        csv_text(formats.EDGE_COLUMNS, edges),
        csv_text(formats.BACKGROUND_COLUMNS, map(astuple, past.background)),
        bool(past.history),
        csv_text(formats.AFFILIATION_COLUMNS, _affiliations(file, step))
        if plan.options.diagnostics
        else None,
    )


def _description(talk: eventlog.Talk) -> str:
    return f"conversation {talk.id}, {where(talk.address)}, started by {talk.speakers[0]}"


def _affiliations(file: RunFile, step: int) -> Iterator[tuple[str, str, str | None]]:
    """A workplace is the building, home aside, where most time is planned, if that is enough."""
    for resident in file.town.residents:
        name, home = resident.persona.name, building_of(resident.persona.home)
        seconds: Counter[str] = Counter()
        for block in eventlog.plan_at(file, name, step, detailed=False):
            seconds[building_of(block.place)] += int((block.end - block.start).total_seconds())
        least = _LEAST_SHARE_AT_WORK * seconds.total()
        away = (place for place, spent in seconds.most_common() if place != home and spent >= least)
        yield name, home, next(away, None)


def write_ground_truth(file: RunFile, plan: WavePlan, truth: GroundTruth) -> None:
    folder = survey_dir_of(file)
    write_text(formats.chats_path(folder, plan.step), truth.chats)
    write_text(formats.edges_path(folder, plan.step), truth.edges)
    if truth.affiliations:
        write_text(formats.affiliations_path(folder, plan.step), truth.affiliations)

    # History loaded between waves must not change the truth of the earlier ones. So the folder's
    # background file is that of its first wave, and a wave with another history gets its own.
    shared, own = formats.background_path(folder), formats.wave_background_path(folder, plan.wave)
    if shared.exists() and shared.read_bytes() == truth.background.encode():
        own.unlink(missing_ok=True)
    elif shared.exists() or truth.has_history:
        is_first = not (shared.exists() or wave_steps(file).keys() - {plan.wave})
        write_text(shared if is_first else own, truth.background)
