"""What a run's report says of its shocks, with whatever undermines it in the same place."""

from collections.abc import Iterator

from netcog_analysis.base.numbers import Tables, number, sign_of, value, with_interval
from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import RECENT_TIE
from netcog_analysis.data.prose import duration, shock_history
from netcog_analysis.measures.alignment import STATUS_REASONS, Alignment, Contrast
from netcog_analysis.measures.changes import (
    NAMED_WINDOW_DEGREE,
    TRUTH,
    WINDOW_DEGREE,
    caveats,
    confounds,
)
from netcog_analysis.present.report.page import Finding, Findings
from netcog_analysis.stats.confusion import THIRD_PARTY

_TABLE = "shock_change_of_target"
_PERCEIVED_VERDICTS = {
    1: "The others reported more of the target's ties with third parties.",
    0: "The others' reports of the target's ties with third parties did not clearly change.",
    -1: "The others reported fewer of the target's ties with third parties.",
    None: "Too few respondents answered to say whether the others noticed.",
}
_ONE_RUN = Finding(
    "One run cannot show that the shock was the cause.",
    "Whoever is picked for being highest tends to fall anyway, and respondents may say yes more or "
    "less often to everything. Ruling that out takes replicated arms.",
)


def shock_findings(alignment: Alignment, tables: Tables) -> Iterator[Findings]:
    shock, contrast = alignment.shock, alignment.contrast
    if shock is None:
        return
    findings = []
    history = shock_history(alignment.folder.shocks)
    if contrast is None:
        reason = f"That is because {STATUS_REASONS[alignment.status]}."
        lead = f"Nothing is compared across the shock at step {shock.step}."
        findings.append(Finding(lead, " ".join([reason, *history])))
    else:
        if len(history) > 1:
            lead = f"Only the first {shock.kind}, of {shock.target}, is compared."
            findings.append(Finding(lead, " ".join(history)))
        findings += [*_comparison(contrast, tables), _ONE_RUN]
    what = f"removal of {shock.target}" if shock.is_removal else "shock"
    yield Findings(f"The {what} at step {shock.step}", findings)


def _comparison(contrast: Contrast, tables: Tables) -> Iterator[Finding]:
    named = tables.first(_TABLE, measure=NAMED_WINDOW_DEGREE, source=TRUTH)
    is_named = value(named, "delta") is not None
    true = named if is_named else tables.first(_TABLE, measure=WINDOW_DEGREE)
    apart = f"{NAMED_WINDOW_DEGREE}_{THIRD_PARTY}"
    seen = tables.first("shock_change_by_scope", measure=apart, source=RECENT_TIE)
    undermining = confounds(contrast, RECENT_TIE if is_named or seen else None)
    partners = (
        f"{contrast.shock.target}'s partners in the window went from {number(true, 'pre', 0)} to "
        f"{number(true, 'post', 0)}."
    )
    if undermining:
        figures = [f"As they stand: {partners}"] if true else []
        if value(seen, "delta") is not None:
            figures.append(f"Among third parties, the perceived number {_movement(seen)}")
        yield Finding("Before and after cannot be compared.", " ".join([*undermining, *figures]))
    elif true:
        yield Finding(partners, _basis(contrast, is_named))
        yield _perception(contrast, seen, value(true, "delta") or 0)
    if others := [caveat for caveat in caveats(contrast) if caveat not in undermining]:
        yield Finding("Other changes across the shock need care.", " ".join(others))


def _basis(contrast: Contrast, is_named: bool) -> str:
    if not is_named:
        return f"The window is the {duration(contrast.window_steps)} on each side of the shock."
    asked = contrast.asking(RECENT_TIE)
    window = contrast.folder.provenance[asked.post.id].window_steps or 0
    return (
        f"The window is the {duration(window)} before each of the waves {asked.pre.id} (step "
        f"{asked.pre.step}) and {asked.post.id} (step {asked.post.step})."
    )


def _perception(contrast: Contrast, seen: Row, true_change: float) -> Finding:
    if value(seen, "delta") is not None:
        sign = sign_of(seen, "delta")
        lead = _PERCEIVED_VERDICTS[sign]
        if sign and sign * true_change <= 0:
            lead = f"{lead.rstrip('.')}, but the true number did not change that way."
        return Finding(lead, f"The mean number {_movement(seen)}")
    asked = contrast.asking(RECENT_TIE)
    if asked.pre.answers_to(RECENT_TIE) and asked.post.answers_to(RECENT_TIE):
        detail = (
            f"In one of the waves, nobody else gave a usable answer about {asked.shock.target}."
        )
    else:
        detail = (
            f"Ask {RECENT_TIE} at both steps {asked.pre.step} and {asked.post.step}, with a window "
            f"of {asked.window_steps} steps: the other questions are about all time."
        )
    return Finding("Whether the others noticed cannot show.", detail)


def _movement(row: Row) -> str:
    return (
        f"went from {number(row, 'pre')} to {number(row, 'post')}, a change of "
        f"{with_interval(row, 'delta')}."
    )
