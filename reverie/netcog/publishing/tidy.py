"""Tables pooled over all runs, at the level of the answer, the respondent and the replicate."""

import csv
import gzip
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from netcog.publishing.manifest import Manifest, Member
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.store.survey_folder import wave_steps
from netcog_analysis.base import vocabulary as words
from netcog_analysis.base.numbers import value
from netcog_analysis.base.output import guard_cell, write_csv
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.table import PLACES, Cell, Row, pick
from netcog_analysis.data.css import css_of_wave, tie_matrix
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.experiment.snapshot import Snapshot
from netcog_analysis.measures.accuracy import accuracy
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY, confusion, defined
from netcog_analysis.stats.uncertainty import Sample, mean

_WAVE = {
    "replicate": "The replicate's number. 1 for a run that is in no experiment",
    "condition": "The swept settings, if any",
    "arm": "The arm. Empty for a wave that was taken before the arms parted",
    "run": "The run in which the wave was taken. Its forks share the wave, and do not repeat it",
    "wave": "The wave's name",
    "step": "Its step. A step is 10 simulated seconds",
    "mind": "The mind that answered. rules, oracle, exposed, ego, random and echo are no models",
    "control": "Which control the wave is, if any",
}
_ASKED = {"respondent": "Who answered", "question_type": "The instrument"}
_SCORES = {
    "hit_rate": "Share of true third-party ties that were called tied",
    "false_alarm_rate": "Share of untied third-party pairs that were called tied",
    "mcc": "Correlation of answers and truth on third-party pairs",
    "d_prime": "Sensitivity on third-party pairs",
    "own_mcc": "MCC on the respondent's own pairs",
    "tau_b": "For a ranking, Kendall's tau-b with true degree or betweenness",
    "ari": "For groups, the adjusted Rand index with the Louvain communities",
}
_COUNTS = {
    "tp": "Third-party ties that were called tied",
    "fp": "Untied third-party pairs that were called tied",
    "fn": "Third-party ties that were not called tied",
    "tn": "Untied third-party pairs that were not called tied",
}
TABLES = {
    "answers.csv.gz": {
        **_WAVE,
        "is_sampled": "1 if the wave is a sample. Its rows then need weights, and are not scored",
        **_ASKED,
        "target_j": "For a tie question, the person asked about",
        "target": "The other member of the pair, or the person who was ranked or grouped",
        "value": "1 or 0 for a tie; or a rank, a group or a rating. Empty if unsure or failed",
        "is_fail_safe": "1 if the question got no usable answer",
        "is_true": "For a built-in tie question, whether the pair is tied as the question asked",
    },
    "respondents.csv": {**_WAVE, **_ASKED, **_COUNTS, **_SCORES},
    "replicates.csv": {
        **_WAVE,
        **pick(_ASKED, "question_type"),
        "n_respondents": "Those who were asked",
        **{key: f"Mean over respondents, where defined: {text}" for key, text in _SCORES.items()},
    },
}


@dataclass(frozen=True)
class Taken:
    """A wave, in the run that took it."""

    member: Member
    seen: Snapshot

    @property
    def heading(self) -> dict[str, Cell]:
        member, wave, record = self.member, self.seen.wave, self.seen.provenance
        place = (member.replicate, member.condition_of(wave.id), member.arm, member.run)
        return dict(
            zip(_WAVE, (*place, wave.id, wave.step, record.mind, record.control), strict=True)
        )

    def true_ties(self, question: str) -> set[Pair] | None:
        truth = self.seen.truth(question) if question in words.ALL_TIE_QUESTIONS else None
        return None if truth is None else set(truth.counts)


def waves_of(storage: Storage, manifest: Manifest) -> Iterator[Taken]:
    """Each wave once, though forks have copies of it."""
    for family in manifest.families:
        met = set[tuple[str, ...]]()
        for member in family:
            with RunFile.open(storage.folder_of(member.run)) as file:
                rows = {row[0]: row for row in file.query("SELECT name, plan, digest FROM waves")}
                own = [wave for wave in wave_steps(file) if rows[wave] not in met]
            met.update(rows.values())
            folder = SurveyFolder(storage.survey_dir(member.run)) if own else None
            for wave in own:
                assert folder is not None
                yield Taken(member, Snapshot(folder, wave, window=0))


def write_tidy(folder: Path, waves: Iterator[Taken]) -> None:
    folder.mkdir(parents=True)
    respondents: list[Row] = []
    # Without a time in its header, the same rows give the same bytes.
    packed = gzip.GzipFile(folder / "answers.csv.gz", "wb", compresslevel=6, mtime=0)
    with io.TextIOWrapper(packed, encoding="utf-8", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(TABLES["answers.csv.gz"])
        for taken in waves:
            writer.writerows(_answers(taken))
            respondents += _respondents(taken)
    for name, rows in {
        "respondents.csv": respondents,
        "replicates.csv": _means(respondents),
    }.items():
        cells = ([_rounded(row.get(key)) for key in TABLES[name]] for row in rows)
        write_csv(folder / name, list(TABLES[name]), cells)
    entries = ((name, *column) for name, columns in TABLES.items() for column in columns.items())
    write_csv(folder / "codebook.csv", ("file", "column", "meaning"), entries)


def _answers(taken: Taken) -> Iterator[tuple[Cell, ...]]:
    wave = taken.seen.wave
    heading = [guard_cell(one) if isinstance(one, str) else one for one in taken.heading.values()]
    truths = {question: taken.true_ties(question) for question in wave.question_types}
    for one in wave.answers:
        ties = truths[one.question_type]
        yield (
            *(*heading, int(wave.sample is not None), *map(guard_cell, one[:4])),
            *(one.value, int(one.is_missing)),
            None if ties is None else int(pair_of(one.target_j, one.target) in ties),
        )


def _respondents(taken: Taken) -> Iterator[Row]:
    wave = taken.seen.wave
    for question in () if wave.sample else wave.question_types:
        heading = taken.heading | {"question_type": question}
        if (ties := taken.true_ties(question)) is not None:
            css = css_of_wave(wave, question)
            truth = tie_matrix(css.roster, ties)
            counts, own = (confusion(css, truth, scope) for scope in (THIRD_PARTY, OWN))
            for place, who in enumerate(css.perceivers):
                cells = counts[place].cells() | {"own_mcc": defined(own[place].mcc)}
                yield {**heading, "respondent": who, **cells}
        elif question in (words.CENTRALITY, words.BRIDGE, words.COMMUNITY):
            scored = accuracy(taken.seen.folder, wave, question)
            each = scored.sample.observations if isinstance(scored.sample, Sample) else {}
            for who in wave.answers_to(question):
                yield {
                    **heading,
                    "respondent": who,
                    scored.measure: each[who][0] if who in each else None,
                }


def _means(respondents: list[Row]) -> list[Row]:
    groups = defaultdict(list)
    for row in respondents:
        groups[row["run"], row["wave"], row["question_type"]].append(row)
    return [
        {
            **rows[0],
            "n_respondents": len(rows),
            **{key: mean(value(row, key) for row in rows) for key in _SCORES},
        }
        for rows in groups.values()
    ]


def _rounded(cell: Cell) -> Cell:
    return round(cell, PLACES) + 0.0 if isinstance(cell, float) else cell
