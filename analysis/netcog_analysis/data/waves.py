"""A wave's answers, from the current format or the old one without `target_j`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from netcog_analysis.base import cells
from netcog_analysis.base.formats import provenance_path, wave_meta_path, wave_path
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.sheet import Sheet, read_sheet
from netcog_analysis.base.vocabulary import (
    ACQUAINTANCE,
    ALL_INSTRUMENT_LABELS,
    ALL_TIE_QUESTIONS,
    BRIDGE,
    CENTRALITY,
    COMMUNITY,
    COMMUNITY_COUNT,
    NEWS_PREFIX,
    SELF_POSITION,
    TRAIT_ITEMS,
)
from netcog_analysis.data.designs import read_design
from netcog_analysis.data.provenance import read_provenance
from netcog_analysis.data.sample_design import SampleDesign
from netcog_analysis.data.truth import Edges, unknown_name

_REQUIRED = ("step", "sim_time", "respondent", "question_type", "target", "value", "is_fail_safe")
_SELF_POSITION_TOP = 5


class Answer(NamedTuple):
    """One row. Unused targets are empty, and `value` is None where there is no answer."""

    respondent: str
    question_type: str
    target_j: str
    target: str
    value: int | None
    is_fail_safe: bool
    is_unreadable: bool = False
    """The cell of a tie answer holds something other than 0, 1 or nothing."""

    @property
    def is_missing(self) -> bool:
        return self.is_fail_safe or self.is_unreadable

    @property
    def says_tied(self) -> bool | None:
        """Whether a tie answer is yes. "Unsure" gives False, and no answer gives None."""
        return None if self.is_missing else self.value == 1

    @property
    def is_unsure(self) -> bool:
        return self.value is None and not self.is_missing


Beliefs = Mapping[str, Mapping[Pair, bool]]
"""By respondent, whether they call each pair tied. A pair with no answer is absent."""


@dataclass(frozen=True, eq=False)
class Wave:
    id: str
    step: int
    sim_time: datetime
    roster: tuple[str, ...]
    answers: tuple[Answer, ...]
    edges: Edges | None
    notes: tuple[str, ...]
    """Clauses that say what was left out when the wave was read."""
    sample: SampleDesign | None = None
    """None for a full wave. A sample's rows mean nothing until they are weighted."""
    _beliefs: dict[tuple[str, bool], Beliefs] = field(default_factory=dict, init=False, repr=False)
    _whole_beliefs: dict[str, Beliefs] = field(default_factory=dict, init=False, repr=False)

    def answers_to(self, question_type: str) -> Mapping[str, Sequence[Answer]]:
        """The rows of one question type by respondent, sorted. Empty if it was not asked."""
        return self._by_question.get(question_type, {})

    @property
    def question_types(self) -> list[str]:
        return list(self._by_question)

    def beliefs(self, question_type: str, *, sure_only: bool = False) -> Beliefs:
        """Each respondent's view of the pairs. A pair is tied if either direction is 1.

        "Unsure" counts as no, because dropping it would let respondents choose what they are
        scored on. `sure_only` drops it, as the reference study does. Failed answers are left out.
        """
        if (question_type, sure_only) not in self._beliefs:
            self._beliefs[question_type, sure_only] = {
                name: _merge(row for row in rows if not (sure_only and row.is_unsure))
                for name, rows in self.answers_to(question_type).items()
            }
        return self._beliefs[question_type, sure_only]

    def whole_beliefs(self, question_type: str) -> Beliefs:
        """Return `beliefs` without the pairs for which either direction failed.

        Use these to compare counts of yeses. A pair with one direction left has had one chance of
        a yes and not two, so failures alone would lower the count.
        """
        if question_type not in self._whole_beliefs:
            whole = dict(self.beliefs(question_type))
            for name, rows in self.answers_to(question_type).items():
                if failed := {pair_of(row.target_j, row.target) for row in rows if row.is_missing}:
                    whole[name] = {
                        pair: tied for pair, tied in whole[name].items() if pair not in failed
                    }
            self._whole_beliefs[question_type] = whole
        return self._whole_beliefs[question_type]

    @cached_property
    def _by_question(self) -> dict[str, dict[str, list[Answer]]]:
        grouped: dict[str, dict[str, list[Answer]]] = defaultdict(dict)
        for answer in sorted(self.answers, key=lambda answer: answer.respondent):
            grouped[answer.question_type].setdefault(answer.respondent, []).append(answer)
        return grouped


def _merge(rows: Iterable[Answer]) -> dict[Pair, bool]:
    tied: dict[Pair, bool] = {}
    for row in rows:
        if (said := row.says_tied) is not None and row.target_j not in ("", row.target):
            pair = pair_of(row.target_j, row.target)
            tied[pair] = said or tied.get(pair, False)
    return tied


def read_wave(
    survey_dir: Path, wave_id: str, edges_at: Callable[[int], Edges | None]
) -> Wave | None:
    """Read a wave's answers. Return None if its file has no rows."""
    sheet = read_sheet(wave_path(survey_dir, wave_id), _REQUIRED)
    sheet.check_length(wave_meta_path(survey_dir, wave_id), "n_rows")
    if not sheet.rows:
        return None
    step = sheet.column("step", cells.count)[0]
    [times] = sheet.times("sim_time")
    edges = edges_at(step)
    is_old = "target_j" not in sheet.header
    answers = _parse(sheet, edges.roster if edges else None, is_old)
    roster = edges.roster if edges else _names_in(answers, is_old)
    notes = _check_values(sheet, answers, len(roster), is_old)
    if is_old:
        notes += _infer_target_j(answers, roster)
    layers = read_provenance(provenance_path(survey_dir, wave_id)).layers_asked
    notes += [
        f"the question type {question} is not one that is scored"
        for question in sorted({answer.question_type for answer in answers})
        if question not in (*ALL_INSTRUMENT_LABELS, *layers)
        and question not in (COMMUNITY_COUNT, *TRAIT_ITEMS)
        and not is_yes_or_no(question)
    ]
    distinct = _without_repeats(sheet, answers)
    sample = read_design(survey_dir, wave_id, edges.roster if edges else None)
    if sample:
        _check_against(sample, sheet, answers)
    return Wave(wave_id, step, times[0], roster, distinct, edges, tuple(notes), sample)


def is_yes_or_no(question: str) -> bool:
    """Whether the question asks what the respondent has heard of, and not about the network."""
    return question == ACQUAINTANCE or question.startswith(NEWS_PREFIX)


def _check_against(sample: SampleDesign, sheet: Sheet, answers: Sequence[Answer]) -> None:
    listed = {name: {"", *draw.listed} for name, draw in sample.draws.items()}
    for row, answer in enumerate(answers):
        if answer.question_type == ACQUAINTANCE:
            is_drawn = answer.respondent in listed and answer.target in listed
        else:
            is_drawn = listed.get(answer.respondent, set()) >= {answer.target_j, answer.target}
        if not is_drawn:
            problem = "the wave's sample file does not have this question. Restore both files"
            raise sheet.error(row, problem)


def _parse(sheet: Sheet, roster: Sequence[str] | None, is_old: bool) -> list[Answer]:
    by_folded = {name.casefold(): name for name in roster or ()}

    def names(column: str, parse: Callable[[str], str]) -> list[str]:
        typed = sheet.column(column, parse)
        if roster is None:
            return typed
        known = {"": "", **{name: name for name in roster}}
        for name in dict.fromkeys(typed):
            if name not in known and name.casefold() not in by_folded:
                raise sheet.error(typed.index(name), unknown_name(name, roster))
            known.setdefault(name, by_folded.get(name.casefold(), name))
        return [known[name] for name in typed]

    return list(
        map(
            Answer,
            names("respondent", cells.name),
            sheet.column("question_type", lambda text: cells.name(text).casefold()),
            [""] * len(sheet.rows) if is_old else names("target_j", cells.optional_name),
            names("target", cells.optional_name),
            sheet.column("value", cells.small_number),
            sheet.column("is_fail_safe", cells.flag),
        )
    )


def _names_in(answers: Sequence[Answer], is_old: bool) -> tuple[str, ...]:
    names = {answer.respondent for answer in answers}
    if not is_old:
        names |= {answer.target for answer in answers if answer.target}
    return tuple(sorted(names))


def _check_values(sheet: Sheet, answers: list[Answer], n: int, is_old: bool) -> list[str]:
    """Stop at an impossible row. A tie answer other than 0 or 1 is only marked, with a note."""
    texts = sheet.column("value", str)
    # Without an edge file an old wave's roster is its respondents, who may be only some.
    n = max(n, len({answer.target for answer in answers} - {""}))
    tops = {CENTRALITY: n, BRIDGE: n, SELF_POSITION: _SELF_POSITION_TOP}
    odd_ties = []
    for row, (answer, text) in enumerate(zip(answers, texts, strict=True)):
        question = answer.question_type
        if question in ALL_TIE_QUESTIONS:
            if not answer.target or not (answer.target_j or is_old):
                raise sheet.error(row, f"a {question} row needs target_j and target. Fill them in")
            if answer.value not in (0, 1) and not cells.is_missing(text):
                odd_ties.append(row)
                answers[row] = answer._replace(is_unreadable=True)
        elif is_yes_or_no(question) and answer.value not in (0, 1) and not cells.is_missing(text):
            raise sheet.error(row, f"value is '{text[:60]}', but it must be 0, 1 or empty")
        elif question in ALL_INSTRUMENT_LABELS and not cells.is_missing(text):
            if question != SELF_POSITION and not answer.target:
                raise sheet.error(row, f"a {question} row needs a target. Fill it in")
            if answer.value is None or not (
                question == COMMUNITY or 1 <= answer.value <= tops[question]
            ):
                span = f" from 1 to {tops[question]}" if question in tops else ""
                raise sheet.error(
                    row,
                    f"value is '{text[:60]}', but for {question} it must be a whole number{span}. "
                    "Correct it, or leave it empty",
                )
    if not odd_ties:
        return []
    return [
        f"{len(odd_ties)} tie answers are neither 0 nor 1 and are left out "
        f"(the first is '{texts[odd_ties[0]][:60]}', on line {sheet.lines[odd_ties[0]]})"
    ]


def _infer_target_j(answers: list[Answer], roster: Sequence[str]) -> list[str]:
    """Fill in `target_j`, which old files give only by the order of their rows."""
    blocks: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, answer in enumerate(answers):
        if answer.question_type in ALL_TIE_QUESTIONS:
            blocks[answer.respondent, answer.question_type].append(row)
    subjects = [name for name in roster for _ in roster[1:]]
    problems = []
    for (respondent, question), rows in blocks.items():
        placed = list(zip(rows, subjects, strict=False))
        if len(rows) != len(subjects):
            problems.append(f"{respondent} has {len(rows)} {question} rows, not {len(subjects)}")
        elif any(answers[row].target == subject for row, subject in placed):
            problems.append(f"the {question} rows of {respondent} are out of order")
        else:
            for row, subject in placed:
                answers[row] = answers[row]._replace(target_j=subject)
    return [
        f"the file has no target_j column and {problem}, so they cannot be matched to pairs"
        for problem in problems
    ]


def _without_repeats(sheet: Sheet, answers: Sequence[Answer]) -> tuple[Answer, ...]:
    if len(set(map(itemgetter(0, 1, 2, 3), answers))) == len(answers):
        return tuple(answers)
    first_row: dict[object, int] = {}
    for row, answer in enumerate(answers):
        is_unplaced = not answer.target_j and answer.question_type in ALL_TIE_QUESTIONS
        is_nameless = not answer.target and answer.question_type != SELF_POSITION
        first = first_row.setdefault(row if is_unplaced or is_nameless else answer[:4], row)
        if answers[first] != answer:
            raise sheet.error(
                row,
                f"{answer.respondent} answers the same {answer.question_type} question "
                f"differently on line {sheet.lines[first]}. Delete the row that is wrong",
            )
    return tuple(answers[row] for row in first_row.values())
