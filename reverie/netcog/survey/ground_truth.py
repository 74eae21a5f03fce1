"""The ground-truth files, made from the event log and never from anyone's memory."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import combinations
from pathlib import Path

from netcog.core.clock import STEPS_PER_HOUR, Clock
from netcog.memory.records import ties_holding
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.survey_folder import survey_dir_of, wave_steps
from netcog.survey.logged_facts import Past
from netcog.survey.plan import WavePlan
from netcog.survey.sizing import LARGEST_FULL_TOWN
from netcog.town.map.tiles import building_of, where
from netcog.town.text.relations import background_ties
from netcog_analysis.base import formats
from netcog_analysis.base.output import csv_text, write_csv, write_text

_RECENT_STEPS = 8 * STEPS_PER_HOUR
_LEAST_SHARE_AT_WORK = 0.1


@dataclass(frozen=True)
class PairFile:
    text: str
    listing: str | None
    """The roster file's text, for a town too large to list its untied pairs."""

    def texts_at(self, path: Path) -> dict[Path, str]:
        listing = {formats.listing_path(path): self.listing} if self.listing else {}
        return {**listing, path: self.text}

    def write(self, path: Path) -> None:
        for target, text in self.texts_at(path).items():
            write_text(target, text)


@dataclass(frozen=True)
class GroundTruth:
    """The text of each file."""

    chats: str
    edges: PairFile
    background: PairFile
    has_history: bool
    affiliations: str | None


def ground_truth_of(file: RunFile, plan: WavePlan, past: Past) -> GroundTruth:
    wave, step, run = plan.wave, plan.step, file.path.parent.name
    clock, roster = Clock(file.town.start), file.town.roster
    now = clock.time_at(step)

    talks = past.talks
    chats = (
        (run, step, now, clock.time_at(t.step), *pair, len(t.utterances), _description(t))
        for t in talks
        for pair in t.pairs
    )
    ever = eventlog.count_by_pair(talks)
    lately = eventlog.count_by_pair(talk for talk in talks if talk.step >= step - _RECENT_STEPS)
    is_large = len(roster) > LARGEST_FULL_TOWN
    edges = [
        (wave, step, now, *pair, int(pair in ever), int(pair in lately), ever[pair], lately[pair])
        for pair in (sorted(ever) if is_large else combinations(roster, 2))
    ]
    bonds = past.background if is_large else background_ties(roster, past.history)

    def pair_file(
        columns: Sequence[str], rows: Sequence[Sequence[object]], **more: str
    ) -> PairFile:
        listing = json.dumps({**more, "n_rows": len(rows), "roster": roster}, indent=2)
        return PairFile(csv_text(columns, rows), f"{listing}\n" if is_large else None)

    return GroundTruth(
        csv_text(formats.CHAT_COLUMNS, chats),
        pair_file(formats.EDGE_COLUMNS, edges, sim_time=str(now)),
        pair_file(formats.BACKGROUND_COLUMNS, [*map(astuple, bonds)]),
        bool(past.history),
        csv_text(formats.AFFILIATION_COLUMNS, _affiliations(file, step))
        if plan.options.diagnostics and plan.sample is None
        else None,
    )


def _description(talk: eventlog.Talk) -> str:
    size = f", among {len(talk.speakers)} people" * (len(talk.speakers) > 2)
    return f"conversation {talk.id}, {where(talk.address)}, started by {talk.speakers[0]}{size}"


def _affiliations(file: RunFile, step: int) -> Iterator[tuple[str, str, str | None]]:
    """Yield homes and workplaces. Work is where most time away is planned, if there is enough."""
    for resident in file.town.residents:
        name, home = resident.persona.name, building_of(resident.persona.home)
        seconds: Counter[str] = Counter()
        for block in eventlog.plan_at(file, name, step, detailed=False):
            seconds[building_of(block.place)] += int((block.end - block.start).total_seconds())
        least = _LEAST_SHARE_AT_WORK * seconds.total()
        away = (place for place, spent in seconds.most_common() if place != home and spent >= least)
        yield name, home, next(away, None)


def write_system_ties(survey_dir: Path, past: Past, plan: WavePlan) -> dict[str, int]:
    """Write the layers that the wave asks about. Return the row count, to show truncation."""
    if not (layers := sorted({one.layer for one in plan.instruments} - {""})):
        return {}
    seen_by = defaultdict(list)
    for name in plan.respondents:
        shown = past.ties_shown_to(name)
        for tie in ((layer, *pair) for layer in layers for pair in ties_holding(shown, layer)):
            seen_by[tie].append(name)
    ties = ((layer, *pair) for layer in layers for pair in sorted(past.layer(layer)))
    rows = [(*tie, "; ".join(seen_by.get(tie, ()))) for tie in ties]
    write_csv(formats.system_ties_path(survey_dir, plan.wave), formats.SYSTEM_TIE_COLUMNS, rows)
    return {"n_system_tie_rows": len(rows)}


def write_ground_truth(file: RunFile, plan: WavePlan, truth: GroundTruth) -> None:
    folder = survey_dir_of(file)
    write_text(formats.chats_path(folder, plan.step), truth.chats)
    truth.edges.write(formats.edges_path(folder, plan.step))
    if truth.affiliations:
        write_text(formats.affiliations_path(folder, plan.step), truth.affiliations)

    # History loaded between waves must not change the truth of the earlier ones. So the folder's
    # background file is that of its first wave, and a wave with another history gets its own.
    shared, own = formats.background_path(folder), formats.wave_background_path(folder, plan.wave)
    if shared.exists() and shared.read_bytes() == truth.background.text.encode():
        return
    if shared.exists() or truth.has_history:
        is_first = not (shared.exists() or wave_steps(file).keys() - {plan.wave})
        truth.background.write(shared if is_first else own)
