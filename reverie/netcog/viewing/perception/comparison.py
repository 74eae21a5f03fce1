"""Two waves side by side: which two, what to beware of, and the shocked agent's degree."""

from netcog.viewing.perception.choice import Side
from netcog.viewing.perception.scored_folder import ScoredFolder
from netcog.viewing.perception.ties import beliefs_of
from netcog.viewing.perception.wording import truth_label
from netcog.viewing.query import Json
from netcog_analysis.base.vocabulary import ALL_INSTRUMENT_LABELS, ALL_TIE_QUESTIONS
from netcog_analysis.data.prose import duration
from netcog_analysis.data.shocks import Shock
from netcog_analysis.measures.alignment import Contrast, align
from netcog_analysis.measures.changes import confounds, other_changes
from netcog_analysis.measures.pairing import asked_by_all
from netcog_analysis.measures.standing import over_respondents, perceived_degree, perceived_degrees
from netcog_analysis.measures.truths import Truth, windowed_truth
from netcog_analysis.stats.confusion import ALL, THIRD_PARTY

_MEANS = {
    ALL: "Perceived by all the others, mean",
    THIRD_PARTY: "The same, without each one's own tie",
}


def waves_across_shock(study: ScoredFolder) -> dict[str, tuple[str, str]]:
    """For each question that was asked on both sides, the waves that the analysis compares."""
    contrast, found = align(study.folder).contrast, {}
    for question in ALL_INSTRUMENT_LABELS:
        asked = contrast and contrast.asking(question)
        if asked and asked_by_all([asked.pre, asked.post], [question]):
            found[question] = (asked.pre.id, asked.post.id)
    return found


def comparison_of(study: ScoredFolder, before: Side, after: Side) -> Json:
    between = (one for one in study.folder.shocks if before.wave.step <= one.step < after.wave.step)
    shock = next(between, None)
    return {
        "shock": shock and {"target": shock.target, "is_removal": shock.is_removal},
        "degrees": _degrees(study, shock, before, after) if shock else [],
        "caveats": _caveats(study, shock, before, after),
    }


def _caveats(study: ScoredFolder, shock: Shock | None, before: Side, after: Side) -> list[str]:
    found = []
    first, second = (side.truth and side.truth.window for side in (before, after))
    if first and second and first != second:
        found.append(
            f"The windows differ: {duration(first)} in {before.wave.id} and {duration(second)} in "
            f"{after.wave.id}. A longer window holds more ties."
        )
    if before.truth and after.truth and before.truth.layer != after.truth.layer:
        found.append(
            f"The truths differ: {truth_label(before.truth).lower()} in {before.wave.id} and "
            f"{truth_label(after.truth).lower()} in {after.wave.id}."
        )
    if shock and not second:
        found.append("This truth never loses a tie. Choose a window to see the shock in it.")
    contrast = shock and Contrast(study.folder, shock, before.wave, after.wave)
    found += other_changes(contrast) if contrast else []
    # The analysis's caveats are about its own choice of waves, which these may not be.
    if contrast and contrast.asking(before.question) == contrast:
        return found + confounds(contrast, before.question)
    ours, theirs = (study.folder.provenance[side.wave.id] for side in (before, after))
    if unlike := ours.options_unlike(theirs) + (["mind"] if ours.mind != theirs.mind else []):
        found.append(f"The waves were taken with different options: {', '.join(unlike)}.")
    return found


def _degrees(study: ScoredFolder, shock: Shock, before: Side, after: Side) -> list[Json]:
    target, sides = shock.target, (before, after)

    def degree(truth: Truth | None) -> int | None:
        return sum(target in pair for pair in truth.counts) if truth else None

    rows: dict[str, list[float | None]] = {}
    if before.truth and after.truth:
        names = dict.fromkeys(truth_label(one).lower() for one in (before.truth, after.truth))
        rows[f"True: {' / '.join(names)}"] = [degree(before.truth), degree(after.truth)]
    since = [windowed_truth(study.folder, one.wave, after.wave.step - shock.step) for one in sides]
    if since[1]:
        rows[f"True: {truth_label(since[1]).lower()}"] = [degree(truth) for truth in since]
    if before.question in ALL_TIE_QUESTIONS:
        rows[f"Perceived by {before.respondent or 'the consensus'}"] = [
            perceived_degree(side.wave, side.respondent, beliefs_of(study, side), target)
            for side in sides
        ]
        for scope, name in _MEANS.items():
            rows[name] = [
                over_respondents(one.wave, perceived_degrees(one.wave, one.question, target, scope))
                for one in sides
            ]
    return [{"name": name, "values": values} for name, values in rows.items()]
