"""A run's `report.html`: the findings, the scores behind them, and how they came about."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version

from netcog_analysis.base.numbers import Tables
from netcog_analysis.base.table import Table
from netcog_analysis.base.vocabulary import has_language_model
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import act_history, minds_statement
from netcog_analysis.data.provenance import import_caveats
from netcog_analysis.data.waves import Wave, is_yes_or_no
from netcog_analysis.measures.alignment import align
from netcog_analysis.measures.changes import caveats
from netcog_analysis.measures.instrument_checks import InstrumentCheck
from netcog_analysis.measures.pairing import main_wave
from netcog_analysis.measures.truths import Scoring
from netcog_analysis.present.report import opening
from netcog_analysis.present.report.findings import wave_findings
from netcog_analysis.present.report.instrument_warnings import (
    how_ties_were_asked,
    instrument_warnings,
)
from netcog_analysis.present.report.page import (
    Block,
    Bullets,
    Finding,
    Findings,
    Grid,
    Section,
    render,
)
from netcog_analysis.present.report.sections import checks, people, sampled, spread, ties, town
from netcog_analysis.present.report.shock_findings import shock_findings
from netcog_analysis.stats.sample_estimates import SAMPLE_CAVEAT
from netcog_analysis.stats.uncertainty import INTERVAL_CAVEAT
from netcog_analysis.tables.scoring_systems import REFERENCE_SCORING, is_reference

_MOST_WAVES_IN_WORDS = 3
_LIBRARIES = ("netcog", "numpy", "scipy", "networkx")
_RECORDED = {
    "mind": "Answered by",
    "town_mind": "Lived by",
    "plugins": "Plug-ins",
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
    "sentences. On 160 model-written, model-labelled lines its precision was 0.94 and its recall "
    "0.72. In 202 lines that a small model spoke in a town, it missed all 3 tellings and invented "
    "none. The tellings that it misses lower the ceiling, and can count as never exposed."
)


def run_report(
    folder: SurveyFolder,
    by_stem: Mapping[str, Table],
    notes: Sequence[str],
    scoring: Scoring,
    instrument_checks: Sequence[InstrumentCheck],
) -> str:
    tables, main = Tables(by_stem), folder.main_waves
    waves, samples = ([w for w in main if bool(w.sample) == kind] for kind in (False, True))
    alignment, in_words = align(folder), _waves_in_words(folder)
    findings: list[Block] = [
        (sampled.findings if wave.sample else wave_findings)(tables, wave)
        for wave in in_words
        if not all(map(is_yes_or_no, wave.question_types))
    ]
    if others := [wave.id for wave in main if wave not in in_words]:
        findings.append(f"The other waves of these steps are scored below: {', '.join(others)}.")
    in_findings = caveats(alignment.contrast) if alignment.contrast else []
    imported, inputs = import_caveats(folder.provenance.values()), folder.input_notes(folder.waves)
    gaps = [note for note in notes if note not in (*in_findings, *imported, *inputs)]
    if waves:
        findings.append(
            f"{INTERVAL_CAVEAT} Each p is one-sided, and none is adjusted for the number of tests."
        )
    findings += [SAMPLE_CAVEAT] if samples else []
    findings += [] if main else ["There are no survey waves to score."]
    errors = list(ties.errors(tables, waves))
    weighted = list(sampled.scores(tables, samples))
    for blocks, shown in ((errors, waves), (weighted, samples)):
        if blocks and any(has_language_model(folder.provenance[one.id].town_mind) for one in shown):
            blocks.append(_MATCHER_CAVEAT)
    has_full = bool(waves or not (samples or folder.history))
    done = act_history(folder.acts)
    topic = "what the agents know of their network"
    if folder.history and not main:
        topic = "what has spread" if folder.has_stories_or_opinions else "what happened"
    n_controls = len(folder.waves) - len(main)
    subtitle = f"Waves: {', '.join(wave.id for wave in main) or 'none'}"
    minds = minds_statement([folder], with_controls=False)
    return render(
        f"{folder.run_name}: {topic}",
        f"{subtitle}, and {n_controls} as controls." if n_controls else f"{subtitle}.",
        f"{minds} {how_ties_were_asked(instrument_checks)}".strip(),
        [
            *_top(folder, tables, in_words, instrument_checks),
            Section("How the town's files were read", [Bullets(inputs)] if inputs else []),
            Section("The shock", list(shock_findings(alignment, tables))),
            Section("Wave by wave", findings),
            Section("What was done", [Bullets(done)] if done else []),
            *spread.sections(folder, tables),
            Section("Sampled waves", weighted),
            Section("Ties", [*ties.ties(tables, waves), *ties.pair_by_pair(tables, folder.waves)]),
            Section("Ties that systems make", list(ties.of_systems(tables, main))),
            Section("Where the errors come from", errors),
            Section("Ranks and groups", list(town.whole_town(tables, waves))),
            Section("Beside people", list(people.beside_people(tables, waves)) if has_full else []),
            Section("Biases", list(people.biases(tables, waves))),
            Section("Windows", list(town.windows(tables))),
            Section("Controls", list(checks.controls(tables, waves)) if has_full else []),
            Section("Quality of the answers", list(checks.answer_quality(tables, waves))),
            Section("What cannot be computed", [Bullets(gaps)] if gaps else []),
            Section("The reference study's tables", list(_reference_tables(by_stem))),
            Section("Record", list(_record(folder, scoring))),
        ],
    )


def _top(
    folder: SurveyFolder, tables: Tables, waves: Sequence[Wave], checked: Sequence[InstrumentCheck]
) -> list[Section]:
    """Build the report's opening sections, which summarise the rest."""
    warnings, wave = list(instrument_warnings(checked)), opening.leading_wave(tables, waves)
    found: list[Block] = [Findings("Read this first", warnings)] if warnings else []
    found += opening.opening(tables, wave, waves) if wave else ()
    found += spread.findings(folder.history, tables)
    doubts = [
        Finding("Part of this run has no event log.", caveat)
        for caveat in import_caveats(folder.provenance.values())
    ]
    doubts += opening.doubts(tables, wave) if wave else ()
    return [
        Section("Finding", found),
        Section("What could undermine it", [Findings("", doubts)] if doubts else []),
    ]


def _reference_tables(by_stem: Mapping[str, Table]) -> Iterator[Block]:
    if names := [f"{stem}.csv" for stem, one in by_stem.items() if is_reference(stem) and one.rows]:
        yield f"{REFERENCE_SCORING} No figure in this report comes from these files:"
        yield Bullets(names)


def _waves_in_words(folder: SurveyFolder) -> list[Wave]:
    """Every wave; or, where there are many, the main one of each step."""
    waves = folder.main_waves
    if len(waves) <= _MOST_WAVES_IN_WORDS:
        return waves
    return [main_wave(folder, step) for step in sorted({wave.step for wave in waves})]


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
        elif value is not None and value != "":
            grouped.setdefault(str(value), []).append(wave)
    return grouped
