"""What really passed between a pair, and the occasions on which a respondent could learn of it."""

from collections import defaultdict
from pathlib import Path

from netcog.engine.journal import EventKind
from netcog.store import eventlog
from netcog.town.map.tiles import where
from netcog.viewing import catalog
from netcog.viewing.perception.scored_folder import ScoredFolder
from netcog.viewing.perception.wording import time_at
from netcog.viewing.query import Json
from netcog_analysis.base import cells, formats
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.sheet import Sheet, read_sheet
from netcog_analysis.base.vocabulary import BACKGROUND
from netcog_analysis.data.evidence import About
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.attribution import Asked


def conversations_of(
    study: ScoredFolder, wave: Wave, pair: Pair, window: int | None
) -> list[Json] | None:
    """The latest first. None if no file lists them."""

    def moment(step: float) -> Json:
        is_stale = window is not None and step <= wave.step - window
        return {"time": time_at(wave, step), "is_before_window": is_stale}

    if study.entry.kind == "run":
        return [
            {
                **moment(talk.step),
                "place": where(talk.address),
                "url": _town_url(study, talk.step, talk.speakers[0]),
                "lines": [{"who": one.agent, "text": one.data["text"]} for one in talk.utterances],
            }
            for talk in reversed(study.once(_talks, study.entry.name, wave.step))
            if pair in talk.pairs
        ]
    log = study.folder.chats_through(wave.step)
    if log is None:
        return None
    file_step = min(step for step in study.folder.chat_steps if step >= wave.step)
    sheet = study.once(_pair_sheet, formats.chats_path(study.folder.path, file_step))
    return [
        {**moment(chat.step), "summary": summary, "lines": []}
        for chat, summary in zip(log.chats, _texts(sheet, "description"), strict=True)
        if chat.pair == pair and chat.step <= wave.step
    ][::-1]


def background_of(study: ScoredFolder, wave: Wave, pair: Pair) -> Json | None:
    """The history's statements about the pair. None if it has none, and no tie either."""
    layer = study.folder.layers(wave).get(BACKGROUND)
    if layer is None:
        return None
    sheet = study.once(_pair_sheet, study.folder.path / layer.files)
    ends = [sheet.column(column, cells.name) for column in ("node_a", "node_b")]
    said = [_texts(sheet, column) for column in ("evidence_a", "evidence_b")]
    statements = [
        {"who": who, "text": text}
        for one, other, *texts in zip(*ends, *said, strict=True)
        if pair_of(one, other) == pair
        for who, text in zip((one, other), texts, strict=True)
        if text
    ]
    is_tied = pair in layer.ties
    return {"is_tied": is_tied, "statements": statements} if is_tied or statements else None


def occasions_of(study: ScoredFolder, wave: Wave, asked: Asked, about: About) -> list[Json] | None:
    """None if the wave has no record of exposure."""
    evidence = study.folder.evidence(wave)
    if evidence is None:
        return None
    moments = study.once(_exposure_moments, formats.exposure_path(study.folder.path, wave.id))
    has_log = study.entry.kind == "run"
    words = study.once(_words, study.entry.name, wave.step) if has_log else {}
    exposures, occasions = evidence.exposures.get(about, ()), []
    for exposure, (step, event) in zip(exposures, moments.get(about, ()), strict=False):
        occasions.append(
            {
                "route": exposure.route,
                "channel": exposure.channel,
                "fact": exposure.fact.kind,
                "supports": asked.is_supported_by(exposure.fact),
                "is_stale": asked.is_stale(exposure.fact),
                "is_from_words": exposure.method == "words",
                "time": time_at(wave, step) if step else None,
                "url": _town_url(study, step, about[0]) if has_log and step else None,
                "line": words.get(event) if event else None,
            }
        )
    return occasions


def _town_url(study: ScoredFolder, step: int, follow: str) -> str:
    return catalog.address_of(study.entry.name, "", {"step": step, "follow": follow})


def _talks(run: str, step: int) -> list[eventlog.Talk]:
    with catalog.opened(run) as file:
        return eventlog.conversations(file, step)


def _words(run: str, step: int) -> dict[int, Json]:
    """What was said or given to someone, by event."""
    kinds = (EventKind.UTTERANCE, EventKind.HISTORY, EventKind.NEWS, EventKind.DELIVERY)
    with catalog.opened(run) as file:
        events = eventlog.events(file, *kinds, until=step)
    return {one.id: {"who": one.agent, "text": one.data["text"]} for one in events}


def _pair_sheet(path: Path) -> Sheet:
    return read_sheet(path, ("node_a", "node_b"))


def _texts(sheet: Sheet, column: str) -> list[str]:
    """The analysis does not need these columns, so a file may lack them or end a row early."""
    place = sheet.header.index(column) if column in sheet.header else len(sheet.header)
    return ["".join(row[place : place + 1]).strip() for row in sheet.rows]


def _exposure_moments(path: Path) -> dict[About, list[tuple[int | None, int | None]]]:
    """The step and event of each exposure, in the order in which the analysis lists them."""
    sheet = _pair_sheet(path)
    names = (sheet.column(column, cells.name) for column in ("respondent", "node_a", "node_b"))
    numbers = (
        [int(text) if text.isdecimal() else None for text in _texts(sheet, column)]
        for column in ("exposed_step", "event")
    )
    found = defaultdict(list)
    for (respondent, one, other), (step, event) in zip(
        zip(*names, strict=True), zip(*numbers, strict=True), strict=True
    ):
        found[respondent, pair_of(one, other)].append((step, event))
    return dict(found)
