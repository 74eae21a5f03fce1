"""A run's `report.html`: the findings, the scores behind them, and how they came about."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version

from netcog_analysis.prose import minds_statement
from netcog_analysis.reading.folder import SurveyFolder
from netcog_analysis.report import sections
from netcog_analysis.report.cells import Tables
from netcog_analysis.report.findings import shock_findings, wave_findings
from netcog_analysis.report.page import Block, Bullets, Grid, Section, render
from netcog_analysis.scores.truths import Scoring
from netcog_analysis.scores.uncertainty import INTERVAL_CAVEAT
from netcog_analysis.tables.table import Table

_MOST_WAVES_IN_WORDS = 3
_LIBRARIES = ("netcog", "numpy", "scipy", "networkx")
_RECORDED = {
    "mind": "Answered by",
    "town_mind": "Lived by",
    "seed": "Seed",
    "sampling": "Sampling",
    "embedder": "Embedder",
    "options": "Options",
    "window_steps": "Window, in steps",
    "town_settings": "Town settings",
    "town_prompts": "Version of the town's prompts",
    "state_hash": "State hash",
    "netcog_version": "netcog",
    "engine_version": "Engine",
}
_MATCHER_CAVEAT = (
    "A language model wrote this town's speech, so 'was told' comes from a matcher of English "
    "sentences. It misses some tellings, which then count as never exposed; docs/controls.md gives "
    "its measured error."
)


def run_report(
    folder: SurveyFolder, by_stem: Mapping[str, Table], notes: Sequence[str], scoring: Scoring
) -> str:
    tables, waves = Tables(by_stem), folder.main_waves
    in_words = waves if len(waves) <= _MOST_WAVES_IN_WORDS else [waves[0], waves[-1]]
    findings: list[Block] = [wave_findings(tables, wave) for wave in in_words]
    findings += shock_findings(folder, tables)
    findings.append(
        f"{INTERVAL_CAVEAT} Each p is one-sided, and none is adjusted for the number of tests."
        if waves
        else "There are no survey waves to score."
    )
    errors = list(sections.errors(tables, waves))
    if errors and any(":" in (folder.provenance[wave.id].town_mind or "") for wave in waves):
        errors.append(_MATCHER_CAVEAT)
    n_controls = len(folder.waves) - len(waves)
    subtitle = f"Waves: {', '.join(wave.id for wave in waves) or 'none'}"
    return render(
        f"{folder.run_name}: what the agents know of their network",
        f"{subtitle}, and {n_controls} as controls." if n_controls else f"{subtitle}.",
        minds_statement([folder], with_controls=False),
        [
            Section("Findings", findings),
            Section("Ties", list(sections.ties(tables, waves))),
            Section("Where the errors come from", errors),
            Section("Ranks and groups", list(sections.whole_town(tables, waves))),
            Section("Beside people", list(sections.beside_people(tables, waves))),
            Section("Biases", list(sections.biases(tables, waves))),
            Section("Windows", list(sections.windows(tables))),
            Section("Controls", list(sections.controls(tables, waves))),
            Section("Quality of the answers", list(sections.answer_quality(tables, waves))),
            Section("What cannot be computed", [Bullets(notes)] if notes else []),
            Section("Record", list(_record(folder, scoring))),
        ],
    )


def _record(folder: SurveyFolder, scoring: Scoring) -> Iterator[Block]:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield (
        f"Scored with {scoring.permutations:,} draws of each null model and seed {scoring.seed}, "
        f"by {libraries} and Python {platform.python_version()}. Every figure is in a CSV file "
        "beside this report, with a README that defines its columns."
    )
    records = {wave.id: folder.provenance[wave.id].record for wave in folder.waves}
    if unrecorded := [wave for wave, record in records.items() if not record]:
        yield f"These waves do not record their mind, prompts or seed: {', '.join(unrecorded)}."
    main = {wave.id: records[wave.id] for wave in folder.main_waves if records[wave.id]}
    facts = [
        [label, text, "all" if len(waves) == len(main) else ", ".join(waves)]
        for key, label in _RECORDED.items()
        for text, waves in _waves_by_text(
            {wave: one.get(key) for wave, one in main.items()}
        ).items()
    ]
    if facts:
        yield Grid(("What", "Value", "Waves"), facts, "How the waves were taken", 3)
    prompts = {
        (str(name), str(digest))
        for record in records.values()
        if isinstance(digests := record.get("prompts"), dict)
        for name, digest in digests.items()
    }
    if prompts:
        yield Grid(("File", "SHA-256"), sorted(prompts), "The survey's prompts", 2, is_folded=True)


def _waves_by_text(values: Mapping[str, object]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for wave, value in values.items():
        if isinstance(value, dict):
            given = {key: "default" if one is None else one for key, one in value.items()}
            grouped.setdefault(", ".join(f"{k}: {v}" for k, v in given.items()), []).append(wave)
        elif value is not None:
            grouped.setdefault(str(value), []).append(wave)
    return grouped
