"""The ground-truth files, made from the event log and never from anyone's memory."""

from dataclasses import astuple, dataclass
from itertools import combinations

from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.survey_folder import survey_dir_of, wave_steps
from netcog.survey.plan import WavePlan
from netcog.world.clock import STEPS_PER_HOUR, Clock
from netcog.world.relations import background_ties
from netcog.world.townmap import where
from netcog_analysis import formats
from netcog_analysis.output import csv_text, write_text

_RECENT_STEPS = 8 * STEPS_PER_HOUR


@dataclass(frozen=True)
class GroundTruth:
    """The text of each file."""

    chats: str
    edges: str
    background: str
    has_history: bool


def ground_truth_of(file: RunFile, plan: WavePlan) -> GroundTruth:
    wave, step, run = plan.wave, plan.step, file.path.parent.name
    clock, roster = Clock(file.town.start), file.town.roster
    now = clock.time_at(step)

    talks = eventlog.conversations(file, until=step)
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
    history = eventlog.statements(file, step, plan.last_planted)
    return GroundTruth(
        csv_text(formats.CHAT_COLUMNS, chats),
        csv_text(formats.EDGE_COLUMNS, edges),
        csv_text(formats.BACKGROUND_COLUMNS, map(astuple, background_ties(roster, history))),
        bool(history),
    )


def _description(talk: eventlog.Talk) -> str:
    return f"conversation {talk.id}, {where(talk.address)}, started by {talk.speakers[0]}"


def write_ground_truth(file: RunFile, plan: WavePlan, truth: GroundTruth) -> None:
    folder = survey_dir_of(file)
    write_text(formats.chats_path(folder, plan.step), truth.chats)
    write_text(formats.edges_path(folder, plan.step), truth.edges)

    # History loaded between waves must not change the truth of the earlier ones. So the folder's
    # background file is that of its first wave, and a wave with another history gets its own.
    shared, own = formats.background_path(folder), formats.wave_background_path(folder, plan.wave)
    if shared.exists() and shared.read_bytes() == truth.background.encode():
        own.unlink(missing_ok=True)
    elif shared.exists() or truth.has_history:
        is_first = not (shared.exists() or wave_steps(file).keys() - {plan.wave})
        write_text(shared if is_first else own, truth.background)
