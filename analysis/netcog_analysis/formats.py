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

SECONDS_PER_STEP = 10


def wave_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"perception_survey_{wave}.csv"


def wave_meta_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"perception_survey_{wave}_meta.json"


def provenance_path(survey_dir: Path, wave: str) -> Path:
    return survey_dir / f"wave_provenance_{wave}.json"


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
