"""What a respondent remembered of a pair, and what was retrieved when they were asked."""

from pathlib import Path

from netcog.survey.instruments import BUILT_IN
from netcog.viewing import catalog
from netcog.viewing.perception.scored_folder import ScoredFolder
from netcog.viewing.perception.wording import time_at
from netcog.viewing.query import Json
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import parse_object
from netcog_analysis.base.vocabulary import BIOGRAPHY
from netcog_analysis.data.evidence import About, TieMemory
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.attribution import Asked

_NODES = b'"nodes"'


def memories_of(study: ScoredFolder, wave: Wave, asked: Asked, about: About) -> list[Json] | None:
    """Those that reached the prompt come first. None if they are not on file."""
    evidence = study.folder.evidence(wave)
    if evidence is None or evidence.memories is None:
        return None
    by_id: dict[str, list[TieMemory]] = {}
    for one in evidence.memories.get(about, ()):
        by_id.setdefault(one.memory, []).append(one)
    contents = _contents(study, wave, about[0]) if by_id else {}
    rows = [
        {
            "id": memory,
            "url": _memory_url(study, wave, about[0], memory),
            "in_prompt": any(asked.question in one.retrieved_for for one in facts),
            "supports": any(asked.is_supported_by(one.fact) for one in facts),
            "is_stale": all(asked.is_stale(one.fact) for one in facts),
            **contents.get(memory, {}),
        }
        for memory, facts in by_id.items()
    ]
    return sorted(rows, key=lambda row: (not row["in_prompt"], not row["supports"]))


def retrievals_of(
    study: ScoredFolder, wave: Wave, question: str, about: About
) -> list[Json] | None:
    """Everything in each prompt that asked about the pair. None without the diagnostics."""
    path = formats.diagnostics_path(study.folder.path, wave.id)
    if not path.exists():
        return None
    respondent, pair = about
    places = study.once(_line_places, path)
    query = next(one.query for one in BUILT_IN if one.name == question)
    # A wave asks about each person in turn, or else pair by pair.
    keys = {
        who: (respondent, query.replace("{person}", who)) for who in (*pair, " and ".join(pair))
    }
    return [
        {"about": who, "memories": _retrieved(study, wave, respondent, path, *places[key])}
        for who, key in keys.items()
        if key in places
    ]


def _line_places(path: Path) -> dict[tuple[str, str], tuple[int, int]]:
    """Each retrieval's line and offset, by respondent and query. Its memories are not parsed."""
    places: dict[tuple[str, str], tuple[int, int]] = {}
    offset = 0
    with path.open("rb") as lines:
        for number, line in enumerate(lines, start=1):
            if (end := line.find(_NODES)) > 0:
                head = parse_object(line[:end] + _NODES + b":0}", path, number)
                key = str(head.get("respondent")), str(head.get("focal_query"))
                places.setdefault(key, (number, offset))
            offset += len(line)
    return places


def _retrieved(
    study: ScoredFolder, wave: Wave, respondent: str, path: Path, number: int, offset: int
) -> list[Json]:
    with path.open("rb") as lines:
        lines.seek(offset)
        call = parse_object(lines.readline(), path, number)
    try:
        texts = {
            node["node_id"].removeprefix("node_"): node["embedding_key_trunc"]
            for node in call["nodes"]
        }
    except (KeyError, TypeError, AttributeError):
        raise NetcogError(
            f"{path}, line {number}: each node needs node_id and embedding_key_trunc. Restore the "
            "file, or move it out of the folder."
        ) from None
    return [
        {"id": memory, "text": text, "url": _memory_url(study, wave, respondent, memory)}
        for memory, text in texts.items()
    ]


def _contents(study: ScoredFolder, wave: Wave, name: str) -> dict[str, Json]:
    """By id. Only the run file has the memories' words."""
    if study.entry.kind != "run":
        return {}
    with catalog.opened(study.entry.name) as file:
        if name not in file.town.roster:
            return {}
        memories = file.stream_of(name, wave.step).memories
        persona = file.town.residents[file.town.roster.index(name)].persona
    return {BIOGRAPHY: {"text": persona.biography}} | {
        str(one.id): {"text": one.text, "time": time_at(wave, one.step)} for one in memories
    }


def _memory_url(study: ScoredFolder, wave: Wave, name: str, memory: str) -> str | None:
    if study.entry.kind != "run":
        return None
    query, fragment = {"name": name, "step": str(wave.step)}, BIOGRAPHY
    if memory != BIOGRAPHY:
        query["memory"], fragment = memory, f"memory-{memory}"
    return catalog.address_of(study.entry.name, "agent/", query, fragment)
