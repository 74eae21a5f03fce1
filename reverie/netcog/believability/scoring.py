"""Undoing the blinding, and handing a study's rankings to the analysis."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from netcog.believability.questions import WITHHELD
from netcog.believability.study import Interviews, Study
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.prose import minds_of
from netcog_analysis.data.provenance import Provenance
from netcog_analysis.present.believability import Jury, write_report
from netcog_analysis.stats.ratings import Ranked

_COLUMNS = {
    "rater": "The rater's name, or the judge's mind",
    "is_model": "1 if a model ranked",
    "sheet": "The sheet's number",
    "agent": "Who was interviewed",
    "question": "What they were asked",
    "condition": "Under which the answer was given",
    "rank": "As the rater gave it. 1 is the most believable",
}


def score(study: Study) -> tuple[list[Jury], str, Path]:
    """Write the report. Return the juries, whose answers they ranked, and the path."""
    interviews, sheets = study.interviews(), {one.code: one for one in study.sheets()}
    by_judge: dict[str | None, list[Ranked]] = defaultdict(list)
    rows: list[Row] = []
    for ranking in sorted(study.rankings(), key=lambda one: one.is_model):
        sheet = sheets[ranking.sheet]
        item = sheet.items[ranking.item - 1]
        ranks = dict(zip(item.conditions, ranking.ranks, strict=True))
        # A model is one rater, whose rankings of one agent's answers hang together.
        unit = sheet.agent if ranking.is_model else ranking.rater.casefold()
        by_judge[ranking.rater if ranking.is_model else None].append(Ranked(unit, ranks))
        about = (ranking.rater, int(ranking.is_model), sheet.number, sheet.agent, item.question)
        rows += (dict(zip(_COLUMNS, (*about, *one), strict=True)) for one in ranks.items())
    if not rows:
        raise NetcogError(
            f"The study '{study.name}' has no rankings yet. Make sheets with 'netcog believability "
            "sheets', and have them ranked on the site or read them back with 'read'."
        )
    ranked = {row["condition"] for row in rows}
    written = ", ".join(one for one in interviews.written_by_people if one in ranked)
    about_answers = " ".join(
        [
            minds_of([Provenance(interviews.mind)]),
            *[f"People wrote the answers of: {written}."] * bool(written),
            *_likenesses(interviews),
        ]
    )
    juries = [Jury(judge, rankings) for judge, rankings in by_judge.items()]
    folder, title = study.folder / "report", f"Believability: {study.run}, {study.name}"
    Table("rankings", "Every ranking, with its conditions.", _COLUMNS, rows).write(folder)
    return juries, about_answers, write_report(folder, title, about_answers, juries)


def _likenesses(interviews: Interviews) -> Iterator[str]:
    """Withholding a kind of memory changes nothing where none of it would have been retrieved."""
    for one, other in pairwise(WITHHELD):
        both = [x.answers for x in interviews.interviews if {one, other} <= x.answers.keys()]
        if n_same := sum(answers[one] == answers[other] for answers in both):
            yield f"{one} and {other} gave the same words to {n_same} of {len(both)} questions."
