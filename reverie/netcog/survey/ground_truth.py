"""The ground-truth files, written from the event log and never from anyone's memory."""

from dataclasses import astuple
from itertools import combinations

from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.survey_folder import survey_dir_of, wave_steps
from netcog.world.clock import STEPS_PER_HOUR, Clock
from netcog.world.relations import background_ties
from netcog.world.townmap import where
from netcog_analysis import formats
from netcog_analysis.output import write_csv

_RECENT_STEPS = 8 * STEPS_PER_HOUR


def write_ground_truth(file: RunFile, wave: str, step: int) -> None:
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

    # The folder has one background file, so a wave of an earlier step must not turn it back.
    if history := eventlog.statements(file, until=max([step, *wave_steps(folder).values()])):
        ties = map(astuple, background_ties(roster, history))
        write_csv(formats.background_path(folder), formats.BACKGROUND_COLUMNS, ties)


def _description(talk: eventlog.Talk) -> str:
    return f"conversation {talk.id}, {where(talk.address)}, started by {talk.speakers[0]}"
