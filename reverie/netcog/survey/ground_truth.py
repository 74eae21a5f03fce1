"""The ground-truth files, written from the event log and never from anyone's memory."""

from dataclasses import astuple
from itertools import combinations

from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.survey_folder import survey_dir_of, wave_steps
from netcog.survey.plan import WavePlan
from netcog.world.clock import STEPS_PER_HOUR, Clock
from netcog.world.relations import background_ties
from netcog.world.townmap import where
from netcog_analysis import formats
from netcog_analysis.output import csv_text, write_csv, write_text

_RECENT_STEPS = 8 * STEPS_PER_HOUR


def write_ground_truth(file: RunFile, plan: WavePlan) -> None:
    wave, step = plan.wave, plan.step
    folder, run = survey_dir_of(file), file.path.parent.name
    clock, roster = Clock(file.town.start), file.town.roster
    now = clock.time_at(step)

    talks = eventlog.conversations(file, until=step)
    chats = (
        (run, step, now, clock.time_at(t.step), *t.pair, len(t.utterances), _description(t))
        for t in talks
    )
    write_csv(formats.chats_path(folder, step), formats.CHAT_COLUMNS, chats)

    ever = eventlog.count_by_pair(talks)
    lately = eventlog.count_by_pair(talk for talk in talks if talk.step >= step - _RECENT_STEPS)
    edges = (
        (wave, step, now, *pair, int(pair in ever), int(pair in lately), ever[pair], lately[pair])
        for pair in combinations(roster, 2)
    )
    write_csv(formats.edges_path(folder, step), formats.EDGE_COLUMNS, edges)

    _write_background(file, plan)


def _write_background(file: RunFile, plan: WavePlan) -> None:
    """History loaded between waves must not change the truth of the earlier ones.

    So the folder's file is that of its first wave, and a wave with another history gets its own.
    """
    folder = survey_dir_of(file)
    shared, own = formats.background_path(folder), formats.wave_background_path(folder, plan.wave)
    history = eventlog.statements(file, plan.step, plan.last_planted)
    ties = map(astuple, background_ties(file.town.roster, history))
    text = csv_text(formats.BACKGROUND_COLUMNS, ties)
    is_first = not wave_steps(file).keys() - {plan.wave}
    if shared.exists() and shared.read_bytes() == text.encode():
        own.unlink(missing_ok=True)
    elif history or shared.exists():
        write_text(shared if is_first and history and not shared.exists() else own, text)


def _description(talk: eventlog.Talk) -> str:
    return f"conversation {talk.id}, {where(talk.address)}, started by {talk.speakers[0]}"
