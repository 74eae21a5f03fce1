"""Undoing the blinding, and handing a study's rankings to the analysis."""

from collections import defaultdict
from itertools import combinations
from pathlib import Path

from netcog.believability.study import Study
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
    pairs = [
        pair for one in interviews.interviews for pair in combinations(one.answers.values(), 2)
    ]
    n_same = sum(one == other for one, other in pairs)
    written = ", ".join(interviews.written_by_people)
    about_answers = (
        minds_of([Provenance(interviews.mind)])
        + f" People wrote the answers of: {written}." * bool(written)
        + f" Two conditions gave the same words in {n_same / len(pairs):.0%} of cases."
        * bool(n_same)
    )
    juries = [Jury(judge, rankings) for judge, rankings in by_judge.items()]
    folder, title = study.folder / "report", f"Believability: {study.run}, {study.name}"
    Table("rankings", "Every ranking, with its conditions.", _COLUMNS, rows).write(folder)
    return juries, about_answers, write_report(folder, title, about_answers, juries)
