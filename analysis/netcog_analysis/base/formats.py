"""Names and columns of the files in a survey folder, shared by their writers and readers."""

from pathlib import Path

WAVE_COLUMNS = (
    "wave_id",
    "step",
    "sim_time",
    "respondent",
    "question_type",
    "target_j",
    "target",
    "value",
    "is_fail_safe",
)
CHAT_COLUMNS = (
    "sim_code",
    "step",
    "sim_time",
    "created",
    "node_a",
    "node_b",
    "n_turns",
    "description",
)
EDGE_COLUMNS = (
    "wave_id",
    "step",
    "sim_time",
    "node_a",
    "node_b",
    "tie_cumulative",
    "tie_recent",
    "count_cumulative",
    "count_recent",
)
BACKGROUND_COLUMNS = (
    "node_a",
    "node_b",
    "tie_background",
    "needs_review",
    "relation_types",
    "evidence_a",
    "evidence_b",
    "review_notes",
    "source_file",
    "extraction_method",
)

PROBABILITY_COLUMNS = (
    "wave_id",
    "step",
    "respondent",
    "question_type",
    "node_a",
    "node_b",
    "p_yes",
    "is_fail_safe",
)
OPEN_ANSWER_COLUMNS = ("wave_id", "step", "respondent", "question_type", "answer", "is_fail_safe")
_FACT_COLUMNS = ("wave_id", "step", "respondent", "node_a", "node_b", "fact", "talk_step")
EXPOSURE_COLUMNS = (*_FACT_COLUMNS, "route", "exposed_step", "event", "method")
TIE_MEMORY_COLUMNS = (*_FACT_COLUMNS, "memory", "retrieved_for")
KNOWN_OF_COLUMNS = ("wave_id", "step", "respondent", "target", "route", "exposed_step", "event")
AFFILIATION_COLUMNS = ("agent_name", "home", "workplace")
SYSTEM_TIE_COLUMNS = ("layer", "sender", "receiver", "shown_to")
MEASURE_COLUMNS = ("step", "system", "measure", "value")

SECONDS_PER_STEP = 10


def wave_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"perception_survey_{wave}.csv"


def wave_meta_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"perception_survey_{wave}_meta.json"


def provenance_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"wave_provenance_{wave}.json"


def sample_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"sample_{wave}.json"


def listing_path(pair_file: Path) -> Path:
    """Return the path of the roster file that goes with a pair file listing only tied pairs."""
    return pair_file.with_name(f"{pair_file.stem}_listing.json")


def diagnostics_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"retrieval_diagnostics_{wave}.jsonl"


def shock_log_path(survey_dir: Path) -> Path:
    return survey_dir / "shock_log.jsonl"


def ground_truth_dir(survey_dir: Path) -> Path:
    return survey_dir / "ground_truth"


def chats_path(survey_dir: Path, step: int) -> Path:
    return ground_truth_dir(survey_dir) / f"ground_truth_chats_{step}.csv"


def edges_path(survey_dir: Path, step: int) -> Path:
    return ground_truth_dir(survey_dir) / f"ground_truth_edges_{step}.csv"


def background_path(survey_dir: Path) -> Path:
    return ground_truth_dir(survey_dir) / "background_social_edges.csv"


def communities_path(survey_dir: Path, step: int) -> Path:
    return ground_truth_dir(survey_dir) / f"ground_truth_communities_{step}.csv"


def communities_meta_path(survey_dir: Path, step: int) -> Path:
    return ground_truth_dir(survey_dir) / f"ground_truth_communities_{step}_meta.json"


def wave_background_path(survey_dir: Path, wave: str) -> Path:
    """Return the path of a wave's own background ties, written only if its history differs."""
    return ground_truth_dir(survey_dir) / f"background_social_edges_{wave}.csv"


def probabilities_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"tie_probabilities_{wave}.csv"


def open_answers_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"open_answers_{wave}.csv"


def exposure_path(survey_dir: Path, wave: str) -> Path:
    return ground_truth_dir(survey_dir) / f"exposure_{wave}.csv"


def tie_memories_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"tie_memories_{wave}.csv"


def affiliations_path(survey_dir: Path, step: int) -> Path:
    return ground_truth_dir(survey_dir) / f"affiliations_{step}.csv"


def known_of_path(survey_dir: Path, wave: str) -> Path:
    return ground_truth_dir(survey_dir) / f"known_of_{wave}.csv"


def system_ties_path(survey_dir: Path, wave: str) -> Path:
    return ground_truth_dir(survey_dir) / f"system_ties_{wave}.csv"


def logged_path(survey_dir: Path, system: str, what: str) -> Path:
    return survey_dir / "logged" / f"{system}_{what}.csv"


def measures_path(survey_dir: Path) -> Path:
    return survey_dir / "measures.csv"


def spread_dir(survey_dir: Path) -> Path:
    return survey_dir / "spread"


def own_files_of_wave(survey_dir: Path, wave: str) -> list[Path]:
    """List the input files that belong to this wave alone, with its answers first."""
    by_wave = (
        wave_path,
        wave_meta_path,
        provenance_path,
        sample_path,
        diagnostics_path,
        probabilities_path,
        open_answers_path,
        wave_background_path,
        exposure_path,
        tie_memories_path,
        known_of_path,
        system_ties_path,
    )
    listing = listing_path(wave_background_path(survey_dir, wave))
    return [*(path(survey_dir, wave) for path in by_wave), listing]


def files_of_wave(survey_dir: Path, wave: str, step: int) -> list[Path]:
    """List every input file that a wave may have, including its ground truth."""
    pair_files = (edges_path(survey_dir, step), background_path(survey_dir))
    return [
        *own_files_of_wave(survey_dir, wave),
        chats_path(survey_dir, step),
        affiliations_path(survey_dir, step),
        *pair_files,
        *map(listing_path, pair_files),
    ]
