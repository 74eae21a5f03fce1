"""The design of a sampled wave, checked against the town that it was drawn from."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.formats import sample_path, wave_meta_path
from netcog_analysis.base.json_files import read_object, read_record
from netcog_analysis.data.sample_design import SampleDesign, Stratum


def read_design(
    survey_dir: Path, wave_id: str, roster: Sequence[str] | None
) -> SampleDesign | None:
    """Read a wave's sample design. Return None for a full wave."""
    path, meta = sample_path(survey_dir, wave_id), wave_meta_path(survey_dir, wave_id)
    if not path.exists():
        if meta.is_file() and read_object(meta).get("sample_path"):
            raise NetcogError(
                f"Wave {wave_id} is a sample, and cannot be weighted without {path}. Restore it."
            )
        return None
    if roster is None:
        raise NetcogError(
            f"Wave {wave_id} is a sample, and cannot be scored without the edge file of its step. "
            f"Restore it in {survey_dir / 'ground_truth'}."
        )
    design = read_record(path, SampleDesign)
    if fault := next(_faults(design, set(roster)), None):
        raise NetcogError(f"{path}: {fault}. Restore the file.")
    return design


def _faults(design: SampleDesign, roster: set[str]) -> Iterator[str]:
    def are_sound(strata: Sequence[Stratum]) -> bool:
        names = [name for stratum in strata for name in stratum.drawn]
        return len(names) == len(roster.intersection(names)) > 0 and all(
            0 < len(stratum.drawn) <= stratum.size for stratum in strata
        )

    if not are_sound(design.respondents) or design.weights.keys() != design.draws.keys():
        yield "the respondents must be on the roster, each once and each with a draw"
    for name, draw in design.draws.items():
        if not (are_sound(draw.strata) and {name, *design.covered} <= set(draw.people)):
            yield f"the people drawn for {name} must be on the roster, and include the targets"
        if sum(stratum.size for stratum in draw.strata) != len(roster):
            yield f"the strata of {name} do not add up to the town's {len(roster)} agents"
        if not (
            len(draw.far_ties) <= draw.n_far_ties
            and roster.issuperset(draw.listed)
            and set(draw.pairs).issuperset(draw.passed_over)
        ):
            yield f"the far ties of {name} do not fit the rest of the draw"
