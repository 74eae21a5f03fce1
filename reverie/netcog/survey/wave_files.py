"""A wave's answers and retrievals as the rows of its files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from netcog.memory.retrieval import Recall
from netcog.minds.survey_questions import GroupQuestion, RankQuestion, SurveyQuestion, TieQuestion
from netcog.survey.instruments import INSTRUMENTS

_GROUP_COUNT_SUFFIX = "_n_groups"
_LONGEST_KEY = 200
_SCORE_NAMES = ("recency_score", "relevance_score", "importance_score", "final_score")


class AnswerRow(NamedTuple):
    """A row of the wave's CSV, after the wave's own three columns."""

    respondent: str
    question_type: str
    target_j: str | None
    target: str | None
    value: int | None
    is_fail_safe: int


def rows_for(question: SurveyQuestion[Any], reply: Any | None) -> Iterator[AnswerRow]:
    """With no reply, the same number of rows: in roster order, empty and flagged."""
    failed = reply is None
    in_roster_order = sorted(question.names)

    def row(target: str | None, value: int | None, suffix: str = "") -> AnswerRow:
        about = question.person if isinstance(question, TieQuestion) else None
        kind = question.instrument + suffix
        return AnswerRow(question.persona.name, kind, about, target, value, int(failed))

    if not isinstance(question, TieQuestion | RankQuestion | GroupQuestion):
        yield row(None, reply)
    elif reply is None:
        yield from (row(name, None) for name in in_roster_order)
    elif isinstance(question, TieQuestion):
        for name in in_roster_order:
            yield row(name, None if reply[name] is None else int(reply[name]))
    elif isinstance(question, RankQuestion):
        yield from (row(name, rank) for rank, name in enumerate(reply, start=1))
    else:
        for number, group in enumerate(reply, start=1):
            yield from (row(name, number) for name in group)
    if isinstance(question, GroupQuestion):
        yield row(None, None if reply is None else len(reply), _GROUP_COUNT_SUFFIX)


def row_counts(rows: Sequence[AnswerRow]) -> dict[str, int]:
    """The counts of the meta file, in its order."""
    by_type = Counter(row.question_type for row in rows)
    types = [
        instrument.name + suffix
        for instrument in INSTRUMENTS
        for suffix in (("", _GROUP_COUNT_SUFFIX) if instrument.form == "group" else ("",))
    ]
    return {
        "n_rows": len(rows),
        **{f"n_{name}": by_type[name] for name in types},
        "n_fail_safe": sum(row.is_fail_safe for row in rows),
    }


def diagnostics_for(respondent: str, person: str | None, recall: Recall) -> dict[str, object]:
    nodes = []
    for memory, scores in zip(recall.memories, recall.scores, strict=True):
        subject, predicate, object_ = memory.triple
        searched = f"{memory.text}\n{subject}\n{object_}".casefold()
        nodes.append(
            {
                "node_id": f"node_{memory.id}",
                "node_type": memory.kind,
                "subject": subject,
                "predicate": predicate,
                "object": object_,
                "embedding_key_trunc": memory.text[:_LONGEST_KEY],
                **{name: round(score, 6) for name, score in zip(_SCORE_NAMES, scores, strict=True)},
                "mentions_query_target": None if person is None else person.casefold() in searched,
                "is_self_mention": respondent.casefold() in searched,
            }
        )
    return {
        "respondent": respondent,
        "focal_query": recall.query,
        "query_target_person": person,
        "n_candidates": recall.n_candidates,
        "n_returned": len(nodes),
        "nodes": nodes,
    }
