"""Writing what has spread into the survey folder, where the analysis can read it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from itertools import pairwise

from netcog.core.registry import NAME, lookup_system
from netcog.engine.acts import POLICY_LABEL
from netcog.engine.journal import SPREAD_ACTS, EventKind
from netcog.store import schema, spread
from netcog.store.eventlog import Event, Measured, events, pairs_among, speakers_in, system_measures
from netcog.store.runfile import Checkpoint, RunFile
from netcog.store.survey_folder import survey_dir_of
from netcog_analysis.base import formats
from netcog_analysis.base.measure_names import outcome_of
from netcog_analysis.base.output import guard_cell, write_csv, write_json
from netcog_analysis.data import spread_rows

# Most lines carry no news, and reading them all would take most of the time.
_LINES_WITH_NEWS = (
    "SELECT step, id, agent, data FROM events WHERE kind = ? AND step <= ? "
    """AND instr(data, '"news"') ORDER BY id"""
)


def write_spread(file: RunFile) -> None:
    """Write `spread/`, `logged/` and `measures.csv` for the run as last saved, if it has any."""
    with file.frozen():
        step = file.checkpoint().step
        if measures := system_measures(file, step):
            write_csv(formats.measures_path(survey_dir_of(file)), formats.MEASURE_COLUMNS, measures)
        _write_logged(file, step)
        acts = events(file, *SPREAD_ACTS, until=step)
        opinions = events(file, EventKind.OPINION, until=step)
        if not (acts or opinions or measures):
            return
        stories, talks = spread.stories(file, step), events(file, EventKind.TALK_START, until=step)
        lines = file.query(_LINES_WITH_NEWS, EventKind.UTTERANCE, step)
        replies = events(file, EventKind.RSVP, EventKind.ATTEND, until=step)
        mind = minds_named(lived_by(file, step))
    groups = {one.persona.name: one.persona.group for one in file.town.residents}
    tables: dict[type[spread_rows.AnyRow], Sequence[spread_rows.AnyRow]] = {
        spread_rows.Agent: [spread_rows.Agent(*one) for one in groups.items()],
        spread_rows.Act: [
            spread_rows.Act(one.step, one.id, one.kind, _target_of(one)) for one in acts
        ],
        spread_rows.Story: [*map(_story, stories.values())],
        spread_rows.Hearing: sorted(row for story in stories.values() for row in _hearings(story)),
        spread_rows.Guest: sorted(_guests(stories, replies)),
        spread_rows.Opinion: [_opinion(one, groups[one.agent]) for one in opinions],
        spread_rows.Tie: _ties(talks),
        spread_rows.Quote: [*_quotes(stories, lines, talks, groups)],
    }
    folder = survey_dir_of(file)
    for kind, table in tables.items():
        write_csv(spread_rows.rows_path(folder, kind), kind._fields, table)
    heading: dict[str, object] = {"step": step, "start": str(file.town.start), "town_mind": mind}
    heading |= {"systems": _systems(file, measures)} if measures else {}
    counts = {f"n_{spread_rows.STEMS[kind]}": len(table) for kind, table in tables.items()}
    write_json(spread_rows.heading_path(folder), heading | counts)


def _systems(file: RunFile, measures: Sequence[Measured]) -> list[dict[str, object]]:
    outcomes = defaultdict(list)
    for system, measure in dict.fromkeys(one[1:3] for one in measures):
        outcomes[system or file.town.model].append(outcome_of(system, measure))

    def about(name: str) -> str:
        found = lookup_system(name)
        return " ".join(((found and found.target.__doc__) or "").split())

    return [{"name": name, "about": about(name), "outcomes": own} for name, own in outcomes.items()]


def _write_logged(file: RunFile, step: int) -> None:
    """A table for each kind of event that a system or an act has logged."""
    tables: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events(file, EventKind.LOGGED, until=step):
        tables[event.data["by"], event.data["what"]].append(event)
    for names, logged in tables.items():
        if not all(map(NAME.fullmatch, names)):  # They become a path, and a run file can be edited.
            raise schema.damaged(file.path, f"event {logged[0].id} has an impossible name")
        keys = [*dict.fromkeys(key for one in logged for key in one.data["details"])]
        rows = (
            (one.step, one.id, one.agent, *(_cell(one.data["details"].get(key)) for key in keys))
            for one in logged
        )
        path = formats.logged_path(survey_dir_of(file), *names)
        write_csv(path, ("step", "event", "agent_name", *map(guard_cell, keys)), rows)


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def lived_by(file: RunFile, step: int) -> list[Checkpoint]:
    """The checkpoints under whose settings some step up to this one was lived."""
    past = [checkpoint for checkpoint in file.checkpoints() if checkpoint.step <= step]
    spans = pairwise([*(checkpoint.step for checkpoint in past), step])
    return [one for one, (start, end) in zip(past, spans, strict=True) if start < end] or past[-1:]


def minds_named(lived: Sequence[Checkpoint]) -> str:
    return ", then ".join(dict.fromkeys(one.config.mind.name for one in lived))


def _target_of(act: Event) -> str:
    if act.kind == EventKind.ANNOUNCE:
        return POLICY_LABEL
    return (
        act.data.get("says") or act.agent or act.data.get("label") or "; ".join(act.data["rooms"])
    )


def _story(story: spread.Spread) -> spread_rows.Story:
    venue = astuple(story.venue) if story.venue else ("", None, None)
    return spread_rows.Story(story.step, story.event, story.label, story.kind, story.text, *venue)


def _hearings(story: spread.Spread) -> Iterator[spread_rows.Hearing]:
    for one in story.hearings.values():
        how = (one.source or "", one.hops, one.conversation, one.utterance, one.channel)
        yield spread_rows.Hearing(one.step, one.event, story.label, one.name, *how)


def _guests(
    stories: Mapping[str, spread.Spread], replies: Sequence[Event]
) -> Iterator[spread_rows.Guest]:
    for label, story in stories.items():
        for one in map(story.hearings.__getitem__, story.invited):
            yield spread_rows.Guest(one.step, one.event, label, one.name, spread_rows.INVITED)
    statuses = {True: spread_rows.ACCEPTED, False: spread_rows.DECLINED, None: spread_rows.PRESENT}
    for event in replies:
        status = statuses[event.data.get("accepts")]
        yield spread_rows.Guest(event.step, event.id, event.data["story"], event.agent, status)


def _opinion(event: Event, group: str) -> spread_rows.Opinion:
    values = (event.data[key] for key in ("leaning", "stance", "mood", "cause"))
    return spread_rows.Opinion(event.step, event.id, event.agent, group, *values)


def _ties(talks: Sequence[Event]) -> list[spread_rows.Tie]:
    firsts = {pair: talk for talk in reversed(talks) for pair in pairs_among(speakers_in(talk))}
    return sorted(spread_rows.Tie(talk.step, talk.id, *pair) for pair, talk in firsts.items())


def _quotes(
    stories: Mapping[str, spread.Spread],
    lines: Sequence[tuple[int, int, str, str]],
    talks: Sequence[Event],
    groups: Mapping[str, str],
) -> Iterator[spread_rows.Quote]:
    labels = {str(story.event): label for label, story in stories.items()}
    speakers = {talk.data["conversation"]: speakers_in(talk) for talk in talks}
    for step, event, speaker, data in lines:
        line = json.loads(data)
        listener = next(name for name in speakers[line["conversation"]] if name != speaker)
        said = (line["conversation"], speaker, groups[speaker], listener, line["text"])
        for cited in line["claims"]:
            if label := labels.get(cited["claim"]["id"]):
                yield spread_rows.Quote(step, event, label, *said)
