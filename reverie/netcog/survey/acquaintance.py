"""The instrument `acquaintance`: whom it asks about, with which memories, and what is true."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from more_itertools import roundrobin

from netcog.memory.retrieval import Recall
from netcog.survey.instruments import ACQUAINTANCE
from netcog.survey.options import WaveOptions
from netcog.survey.plan import WavePlan
from netcog.survey.snapshot import Snapshot
from netcog.town.text.names import identified_in
from netcog.town.town import Resident
from netcog_analysis.base import formats
from netcog_analysis.base.output import write_csv
from netcog_analysis.base.vocabulary import BIOGRAPHY, OVERHEARD, READ, SAW, TOLD, TOOK_PART

_LONGEST_LIST = 12
_MEMORIES_PER_NAME = 3


class Occasion(NamedTuple):
    route: str
    step: int
    event: int | None
    """The event's id. None if the source is the persona's biography."""


def lists_for(plan: WavePlan, roster: Sequence[str], respondent: str) -> list[tuple[str, ...]]:
    """List whom each question names. A sample uses its respondents: mutual ties need both sides."""
    others = [name for name in (plan.respondents if plan.sample else roster) if name != respondent]
    is_pairwise = plan.options.tie_form == "pairwise"
    parts = len(others) if is_pairwise else -(-len(others) // _LONGEST_LIST)
    return [tuple(others[part::parts]) for part in range(parts)]


def recall_of(
    snapshot: Snapshot, resident: Resident, names: Sequence[str], query: str, options: WaveOptions
) -> Recall:
    """For each name, retrieve the best few memories that name that person.

    Everyone's best comes before anyone's second, so a prompt that is cut to fit loses the least.
    """
    n_memories = len(snapshot.streams[resident.persona.name])
    limit = n_memories if options.all_relevant else options.memories_per_person
    found, n_candidates = [], 0
    for name in names:
        recall = snapshot.recall(resident, name, limit, chats=options.conversations)
        scored = zip(recall.memories, recall.scores, strict=True)
        naming = (one for one in scored if name in identified_in(one[0].text, snapshot.town.roster))
        found.append(list(islice(naming, _MEMORIES_PER_NAME)))
        n_candidates = recall.n_candidates
    kept = dict(roundrobin(*found))
    return Recall(query, n_candidates, tuple(kept), tuple(kept.values()))


def ways_to_know(snapshot: Snapshot, respondent: str) -> dict[str, Occasion]:
    """For each person, the first occasion on which the respondent met, saw or heard of them."""
    first: dict[str, Occasion] = {}
    for names, occasion in sorted(_occasions(snapshot, respondent), key=lambda one: one[1].step):
        for name in names:
            first.setdefault(name, occasion)
    return first


def _occasions(snapshot: Snapshot, me: str) -> Iterator[tuple[Sequence[str], Occasion]]:
    """Yield each occasion to learn of someone. One's own plans and reflections do not count."""
    roster = snapshot.town.roster
    biography = snapshot.resident(me).persona.biography
    yield identified_in(biography, roster), Occasion(BIOGRAPHY, 0, None)
    for talk in snapshot.past.talks:
        if me in talk.speakers:
            yield talk.speakers, Occasion(TOOK_PART, talk.step, talk.event)
            for line in (one for one in talk.utterances if one.agent != me):
                yield identified_in(line.data["text"], roster), Occasion(TOLD, line.step, line.id)
        for line in (one for one in talk.utterances if me in one.data.get("overheard_by", ())):
            named = [*talk.speakers, *identified_in(line.data["text"], roster)]
            yield named, Occasion(OVERHEARD, line.step, line.id)
        for sighting in (one for one in talk.sightings if one.agent == me):
            yield talk.speakers, Occasion(SAW, sighting.step, sighting.id)
    for reading, message in snapshot.past.readings_of(me):
        named = [
            message.agent,
            reading.data["source"],
            *identified_in(message.data["text"], roster),
        ]
        named += (name for _, *ends, _ in reading.data.get("ties", ()) for name in ends)
        yield named, Occasion(READ, reading.step, message.id)
    # The log has what everyone did, but only a memory shows who noticed it.
    routes = {"saw": SAW, "history": BIOGRAPHY}
    given = (one for one in reversed(snapshot.streams[me].memories) if one.origin in routes)
    for text, memory in {one.text: one for one in given}.items():
        occasion = Occasion(routes[memory.origin], memory.step, memory.event)
        yield identified_in(text, roster), occasion


def write_known_of(survey_dir: Path, snapshot: Snapshot, plan: WavePlan) -> dict[str, int]:
    """Write who could know of whom. Return the row count, so readers can detect truncation."""
    path = formats.known_of_path(survey_dir, plan.wave)
    if ACQUAINTANCE not in plan.instruments:
        return {}
    rows = []
    for me in plan.respondents:
        ways = ways_to_know(snapshot, me)
        asked = sorted(
            name for names in lists_for(plan, snapshot.town.roster, me) for name in names
        )
        rows += [(plan.wave, plan.step, me, name, *ways[name]) for name in asked if name in ways]
    write_csv(path, formats.KNOWN_OF_COLUMNS, rows)
    return {"n_known_of_rows": len(rows)}
