"""Tables, figures and prose as LaTeX. Every text is escaped, whoever wrote it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from netcog_analysis.base.numbers import UNDEFINED
from netcog_analysis.base.output import escape_controls, write_text
from netcog_analysis.base.sheet import read_sheet

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#{}"},
        # A long name such as an outcome's may then break at its underscores.
        **{"_": r"\_\allowbreak{}", "\\": r"\textbackslash{}", "~": r"\textasciitilde{}"},
        **{"^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}"},
        **{"|": r"\textbar{}", "[": "{[}", "]": "{]}", UNDEFINED: "--"},
    }
)
_PREVIEW = r"""% Shows the whole package. Run pdflatex, bibtex, and pdflatex twice more.
\documentclass{article}
\usepackage[margin=0.75in]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}
\input{methods}
\bibliographystyle{apalike}
\bibliography{references}
\clearpage
\input{tables}
\clearpage
\input{figures}
\end{document}
"""


@dataclass(frozen=True)
class Layout:
    """Which rows and columns of a result's CSV make a table of the paper."""

    caption: str
    labels: Mapping[str, str]
    numbers: Mapping[str, str]
    only: Mapping[str, str]


_EFFECT = {"n_replicates": "Replicates", "estimate": "Estimate (95% interval)", "p": "p"}
_TESTED = "p is of a two-sided sign-flip test over replicates."
_OF_ONE_TOWN = "Means over respondents. The 95% intervals describe this one town."
_LAYOUTS = {
    "contrasts": Layout(
        f"The effect on the primary outcome. {_TESTED}",
        {"contrast": "Contrast", "condition": "Condition", "mind": "Mind"},
        {**_EFFECT, "p_holm": "Holm's p"},
        {"is_primary": "1"},
    ),
    "comparisons": Layout(
        f"The primary outcome, compared between conditions. {_TESTED}",
        {"factor": "Factor", "level": "Level", "against": "Against", "within": "Within"},
        {**_EFFECT, "p_holm": "Holm's p"},
        {"is_primary": "1"},
    ),
    "manipulation_check": Layout(
        "The manipulation check: a target's true recent ties, or a pair's conversations.",
        {"contrast": "Contrast", "condition": "Condition"},
        {"steps_after": "Steps after", "n_replicates": "Replicates", "n_fell": "Fell in"}
        | {"mean_degree_arm": "In the arm", "mean_degree_against": "Against"},
        {},
    ),
    "scores_ties_summary": Layout(
        f"Accuracy on third-party pairs. {_OF_ONE_TOWN} p is against rewired networks.",
        {"wave_id": "Wave", "question_type": "Question"},
        {
            "hit_rate": "Hit rate",
            "false_alarm_rate": "False alarms",
            "mcc": "MCC",
            "rewired_p": "p",
        },
        {"is_matching_truth": "1", "pair_scope": "third_party"},
    ),
    "scores_ranks_summary": Layout(
        f"Accuracy of rankings. {_OF_ONE_TOWN} p is against what own ties explain.",
        {"wave_id": "Wave", "question_type": "Question"},
        {"tau_b": "Tau-b", "own_ties_p": "p"},
        {"truth_layer": "observed_interaction"},
    ),
    "sampled_scores": Layout(
        "Weighted estimates for third-party pairs. The 95% intervals describe this one town.",
        {"wave_id": "Wave", "question_type": "Question", "truth_layer": "Truth"},
        {"estimate": "MCC (95% interval)"},
        {"measure": "mcc", "pair_scope": "third_party"},
    ),
}
_MOST_ROWS, _CHARACTERS_A_PAGE = 40, 7000


def escaped(text: str) -> str:
    return escape_controls(" ".join(text.split())).translate(_ESCAPES)


def write_latex(package: Path, minds: str) -> None:
    """Write `tables.tex`, `figures.tex` and `main.tex` from the results and figures there."""
    results = package / "results"
    tables = (
        table
        for stem, layout in _LAYOUTS.items()
        for path in sorted(results.rglob(f"{stem}.csv"))
        for table in _tables(
            path, layout, "" if path.parent == results else path.parent.name, minds
        )
    )
    write_text(package / "tables.tex", "\n".join(tables))
    figures = (_figure(package, path) for path in sorted(package.glob("figures/**/*.pdf")))
    write_text(package / "figures.tex", "\n".join(figures))
    write_text(package / "main.tex", _PREVIEW)


def _tables(path: Path, layout: Layout, run: str, minds: str) -> Iterator[str]:
    sheet = read_sheet(path, [*layout.labels])
    columns = {name: sheet.column(name, str) for name in sheet.header}
    every = (
        dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)
    )
    rows = [row for row in every if all(row.get(k, x) == x for k, x in layout.only.items())]
    labels = {key: title for key, title in layout.labels.items() if any(x.get(key) for x in rows)}
    header = [*labels.values(), *layout.numbers.values()]
    caption = " ".join([f"Run {run}." * bool(run), layout.caption, minds])
    for start in range(0, len(rows), _MOST_ROWS):
        lines = [
            _line([*(row[key] for key in labels), *(_number(row, key) for key in layout.numbers)])
            for row in rows[start : start + _MOST_ROWS]
        ]
        yield "\n".join(
            [
                r"\begin{table}[htbp]\centering\footnotesize",
                rf"\caption{{{escaped(caption + ' Continued.' * bool(start))}}}",
                rf"\begin{{tabular}}{{{'l' * len(labels)}{'r' * len(layout.numbers)}}}",
                *(r"\toprule", _line(header), r"\midrule", *lines, r"\bottomrule"),
                "\\end{tabular}\n\\end{table}\n",
            ]
        )


def _line(cells: Sequence[str]) -> str:
    return " & ".join(map(escaped, cells)) + r" \\"


def _number(row: Mapping[str, str], key: str) -> str:
    if not row.get(key):
        return UNDEFINED
    if key in ("p", "p_holm") or key.endswith("_p"):
        return "< 0.001" if float(row[key]) < 0.0005 else f"{float(row[key]):.3f}"
    if key.startswith(("n_", "steps_")):
        return row[key]
    prefix = "" if key == "estimate" and "ci_low" in row else f"{key}_"
    ends = [row.get(f"{prefix}ci_{end}") for end in ("low", "high")]
    interval = " to ".join(f"{float(end):z.2f}" for end in ends if end)
    return f"{float(row[key]):z.2f}" + f" ({interval})" * bool(interval)


def _figure(package: Path, path: Path) -> str:
    """A figure's caption is the prose that opens its README."""
    tokens = (
        MarkdownIt()
        .enable("table")
        .parse(path.with_name(f"{path.stem}_README.md").read_text("utf-8"))
    )
    paragraphs = [
        "".join(part.content for part in token.children or ())
        for before, token in pairwise(tokens)
        if before.type == "paragraph_open"
    ]
    caption = " ".join(paragraphs[:-1])
    height = 0.9 - len(caption) / _CHARACTERS_A_PAGE
    return "\n".join(
        [
            r"\begin{figure}[p]\centering",
            rf"\includegraphics[width=\linewidth,height={height:.2f}\textheight,keepaspectratio]"
            f"{{{path.relative_to(package).as_posix()}}}",
            rf"\caption{{\footnotesize {escaped(caption)}}}",
            "\\end{figure}\\clearpage\n",
        ]
    )
