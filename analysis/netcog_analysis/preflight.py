"""Whether a run of 25 agents has all that a study of that size needs, and the note that says so."""

from collections.abc import Collection, Iterator
from math import comb
from pathlib import Path

from netcog_analysis.base import network
from netcog_analysis.base.errors import file_errors
from netcog_analysis.base.formats import background_path
from netcog_analysis.base.markdown import bullets, document, escape, markdown_table
from netcog_analysis.base.output import write_text
from netcog_analysis.base.sheet import read_sheet
from netcog_analysis.base.table import Cell, table_paths
from netcog_analysis.base.vocabulary import (
    ANY_TIE,
    BACKGROUND,
    OBSERVED,
    OVERALL,
    TIE_QUESTIONS,
    UNION,
)
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import minds_statement
from netcog_analysis.data.truth import Background, Edges, read_background
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.wave_checks import Check, count_check
from netcog_analysis.tables.reference.accuracy import tie_rows

AGENTS = 25
WAVE = "pre"
NOTE_NAME = "PREFLIGHT_N25.md"

_PAIRS = comb(AGENTS, 2)
# A respondent has one retrieval for each tie question and person, and one for all the rest.
_RETRIEVALS = AGENTS * (len(TIE_QUESTIONS) * AGENTS + 1)
_LAYERS = (OBSERVED, BACKGROUND, UNION)
_SCORES_BY_LAYER = "analysis_micro_tie_metrics_by_truth"
_RATES = ("precision", "recall", "fpr", "pair_accuracy")


def preflight_checks(folder: SurveyFolder, *, layers_only: bool = False) -> list[Check]:
    """Run the checks. With `layers_only`, check only the latest truth files, and need no wave."""
    wave = None if layers_only else _preflight_wave(folder)
    checks = list(_truth_checks(*_truth(folder, wave)))
    return checks if layers_only else [*checks, *_wave_checks(folder, wave)]


def write_preflight_note(survey_dir: Path) -> Path:
    """Write the checks and the headline figures. A failed check is reported, not raised."""
    with file_errors():
        return write_note_of(SurveyFolder(survey_dir))


def write_note_of(folder: SurveyFolder) -> Path:
    checks, wave = preflight_checks(folder), _preflight_wave(folder)
    failed = sum(not check.passed for check in checks)
    verdict = f"{failed} of {len(checks)} checks FAIL." if failed else "Every check passes."
    rows = ((check.verdict, check.wanted, check.found) for check in checks)
    note = document(
        f"# Preflight with {AGENTS} agents: {escape(folder.run_name)}",
        verdict,
        escape(minds_statement([folder], with_controls=False) or "The mind is not recorded."),
        "## Checks",
        markdown_table(("Result", "Wanted", "Found"), rows),
        *_network_section(*_truth(folder, wave)),
        *(_accuracy_section(folder, wave) if wave else ()),
    )
    write_text(folder.path / NOTE_NAME, note)
    return folder.path / NOTE_NAME


def _preflight_wave(folder: SurveyFolder) -> Wave | None:
    """The wave of the usual name, or else the latest that is not a control."""
    if WAVE in folder.wave_ids:
        return folder.wave(WAVE)
    return next(reversed(folder.main_waves), None)


def _truth(folder: SurveyFolder, wave: Wave | None) -> tuple[Edges | None, Background | None]:
    if wave:
        return wave.edges, folder.background(wave)
    path = background_path(folder.path)
    return next(reversed(folder.all_edges), None), read_background(path) if path.exists() else None


def _truth_checks(edges: Edges | None, background: Background | None) -> Iterator[Check]:
    # The readers refuse a file that lacks a pair, so its roster gives the number of pairs.
    for name, truth in (("edge", edges), ("background", background)):
        yield count_check(
            f"pairs in the {name} file", _PAIRS, comb(len(truth.roster), 2) if truth else 0
        )
    can_join = bool(edges and background and edges.roster == background.roster)
    held = {OBSERVED: edges, BACKGROUND: background, UNION: can_join}
    yield _layer_check("of the same people", [layer for layer in _LAYERS if held[layer]])


def _wave_checks(folder: SurveyFolder, wave: Wave | None) -> Iterator[Check]:
    if wave is None:
        yield Check("a survey wave", "none", passed=False)
        return
    retrievals = folder.retrievals(wave)
    lines = len(retrievals.n_returned) if retrievals else 0
    yield count_check(f"retrieval lines in wave {wave.id}", _RETRIEVALS, lines)

    path, _ = table_paths(folder.path, _SCORES_BY_LAYER)
    scored = set()
    if path.exists():
        sheet = read_sheet(path, ("wave_id", "truth_layer"))
        cells = zip(sheet.column("wave_id", str), sheet.column("truth_layer", str), strict=True)
        scored = {layer for wave_id, layer in cells if wave_id == wave.id}
    yield _layer_check("scored by the analysis", scored)


def _layer_check(how: str, found: Collection[str]) -> Check:
    missing = [layer for layer in _LAYERS if layer not in found]
    text = f"no {', '.join(missing)}" if missing else ", ".join(_LAYERS)
    return Check(f"three truth layers {how}", text, not missing)


def _network_section(edges: Edges | None, background: Background | None) -> list[str]:
    if edges is None:
        return []
    graph = edges.graph()
    facts = [
        f"{len(edges.roster)} agents had {graph.size('weight'):.0f} conversations.",
        f"Pairs who have talked: {len(edges.ties())}.",
    ]
    if background:
        either = edges.ties() | background.ties
        facts.append(f"Background ties: {len(background.ties)}. Either kind: {len(either)}.")
    if hub := network.hub(graph):
        facts.append(f"Hub: {hub}, with degree {network.degrees(graph)[hub]}.")
    if broker := network.broker(graph):
        facts.append(
            f"Broker: {broker}, with betweenness {network.betweenness(graph)[broker]:.3f}."
        )
    return [f"## The true network at step {edges.step}", bullets(facts)]


def _accuracy_section(folder: SurveyFolder, wave: Wave) -> list[str]:
    failed = sum(answer.is_fail_safe for answer in wave.answers)
    rows = (
        (str(row["truth_layer"]), *(_rate(row[rate]) for rate in _RATES))
        for row in tie_rows(folder, wave, [ANY_TIE])
        if row["respondent"] == OVERALL
    )
    return [
        f"## Wave {escape(wave.id)}",
        f"{len(wave.answers):,} rows, {failed:,} of them fail-safe. These are the answers on any "
        f"connection ({ANY_TIE}), pooled over respondents. They describe one run.",
        markdown_table(("truth_layer", *_RATES), rows),
    ]


def _rate(cell: Cell) -> str:
    return "undefined" if cell is None else f"{cell:.3f}"
