"""What changed across a shock: the accuracy of each instrument, and the target's standing."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from netcog_analysis.base import network
from netcog_analysis.base.vocabulary import (
    ALL_INSTRUMENT_LABELS,
    ALL_TIE_QUESTIONS,
    BRIDGE,
    CENTRALITY,
    INSTRUMENT_LABELS,
    RECENT_TIE,
    SELF_POSITION,
    TIE_QUESTIONS,
)
from netcog_analysis.data.prose import act_history
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.accuracy import accuracy
from netcog_analysis.measures.alignment import Contrast
from netcog_analysis.measures.pairing import asked_by_all
from netcog_analysis.measures.ranks import self_ratings, shared_ranks, true_scores
from netcog_analysis.measures.sampled.people import standing
from netcog_analysis.measures.standing import (
    n_possible_partners,
    perceived_degrees,
    perceived_ranks,
)
from netcog_analysis.measures.truths import named_window_truth
from netcog_analysis.stats.confusion import ALL, OWN, THIRD_PARTY
from netcog_analysis.stats.sample_estimates import Score, difference
from netcog_analysis.stats.uncertainty import Estimate, Sample, change, mean_of

TRUTH = "truth"
DEGREE = "degree"
WINDOW_DEGREE = "window_degree"
NAMED_WINDOW_DEGREE = "named_window_degree"
WINDOW_CONVERSATIONS = "window_conversations"
APART = (THIRD_PARTY, OWN)

TARGET_MEANING = (
    "Perceived values are means over the respondents other than the target. Perceived degree is "
    "the share of the target's answered pairs that a respondent calls tied, times the number of "
    "other agents. Its third-party form leaves out the respondent's own pair with the target, and "
    "stands beside the true ties in the same pairs. Its own form is the number who report a tie "
    "of their own with the target. True degree and true ranks come from all conversations "
    "so far, and equal "
    "scores share the mean of their ranks. That graph never loses a tie, so the window measures "
    "count only the time from the shock to the later wave, against the same length of time "
    "before the shock. Where waves at both steps asked about recent talk, degree in the named "
    "window counts the time that each question named."
)


@dataclass(frozen=True)
class Change:
    """One measure before and after. `source` is a question type, or TRUTH."""

    measure: str
    source: str
    pre: Estimate
    post: Estimate
    delta: Estimate
    scored_against: str | None = None
    waves: tuple[str, str] | None = None
    """The ids of the two waves, where they were chosen for this question."""
    scope: str = ALL
    """The pairs that a measure of ties is over."""

    @property
    def is_known(self) -> bool:
        return self.pre.value is not None or self.post.value is not None


def accuracy_changes(contrast: Contrast, tie_scopes: Sequence[str] = APART) -> list[Change]:
    """Return each instrument's change in accuracy. Estimates are empty if it cannot be scored.

    The optional question on recent talk comes last, and only if it was asked at both steps.
    """
    changes = []
    for instrument in (*INSTRUMENT_LABELS, *([RECENT_TIE] if _both_ask_recent(contrast) else [])):
        asked = contrast.asking(instrument)
        for scope in tie_scopes if instrument in ALL_TIE_QUESTIONS else [ALL]:
            pre, post = (accuracy(asked.folder, wave, instrument, scope) for wave in _waves(asked))
            estimates = _estimates(pre.sample, post.sample, -1, 1)
            about = (pre.truth, _ids(asked), scope)
            changes.append(Change(pre.measure, instrument, *estimates, *about))
    return changes


def target_changes(contrast: Contrast) -> list[Change]:
    """The target's true and perceived degree and ranks, as far as the files give them."""
    target, waves = contrast.shock.target, _waves(contrast)
    if any(target not in wave.roster for wave in waves):
        return []
    n = len(contrast.post.roster)

    def true(measure: str, of: Callable[[Wave, str, str], float | None]) -> Change:
        return _exact(measure, TRUTH, *(of(wave, measure, target) for wave in waves))

    def perceived(measure: str, question: str, scope: str = ALL) -> Change:
        low, high = (1, n) if measure == question else (0, n - 1)
        asked = contrast.asking(question)
        pre, post = (_perceived_standing(wave, question, target, scope) for wave in _waves(asked))
        estimates = _estimates(pre, post, low, high)
        return Change(measure, question, *estimates, waves=_ids(asked), scope=scope)

    def among_third_parties(true: Change) -> Change:
        """Scale a true degree to third-party pairs, which omit the respondent's own tie."""
        share = n_possible_partners(contrast.post, THIRD_PARTY) / (n - 1)
        levels = (None if one.value is None else share * one.value for one in (true.pre, true.post))
        return replace(_exact(true.measure, TRUTH, *levels), waves=true.waves, scope=THIRD_PARTY)

    in_named_window = []
    if _both_ask_recent(contrast):
        recent = contrast.asking(RECENT_TIE)
        truths = (named_window_truth(contrast.folder, wave) for wave in _waves(recent))
        degrees = (sum(target in pair for pair in one.counts) if one else None for one in truths)
        in_named_window = [
            replace(_exact(NAMED_WINDOW_DEGREE, TRUTH, *degrees), waves=_ids(recent)),
            perceived(NAMED_WINDOW_DEGREE, RECENT_TIE),
        ]
    rated = contrast.asking(SELF_POSITION)
    ratings = (self_ratings(wave).get(target) for wave in _waves(rated))
    changes = [
        true(DEGREE, _true_standing),
        *(perceived(DEGREE, question) for question in TIE_QUESTIONS),
        *_window_changes(contrast),
        *in_named_window,
        true(CENTRALITY, _true_standing),
        perceived(CENTRALITY, CENTRALITY),
        true(BRIDGE, _true_standing),
        perceived(BRIDGE, BRIDGE),
        replace(_exact(SELF_POSITION, SELF_POSITION, *ratings), waves=_ids(rated)),
    ]
    degree_measures = (DEGREE, WINDOW_DEGREE, NAMED_WINDOW_DEGREE)
    for pooled in [one for one in changes if one.measure in degree_measures]:
        changes += (
            [among_third_parties(pooled)]
            if pooled.source == TRUTH
            else [perceived(pooled.measure, pooled.source, scope) for scope in APART]
        )
    return [one for one in changes if one.is_known]


def caveats(contrast: Contrast) -> list[str]:
    """What a reader must know before trusting the changes."""
    found = confounds(contrast)
    for question in ALL_INSTRUMENT_LABELS:
        if asked_by_all(_waves(contrast.asking(question)), [question]):
            found += confounds(contrast, question)
    found += other_changes(contrast)
    chats = contrast.folder.chats_through(contrast.post.step)
    if chats is not None and chats.lost_seconds:
        found.append(
            "The chat file's times have lost their seconds, so a conversation within a minute of a "
            "window's edge may be on the wrong side of it."
        )
    found += [
        f"Everyone gave the same self-rating in wave {wave.id}, so it has no score."
        for wave in _waves(contrast.asking(SELF_POSITION))
        if len(set(self_ratings(wave).values())) == 1
    ]
    return list(dict.fromkeys(found))


def other_changes(contrast: Contrast) -> list[str]:
    between = range(contrast.pre.step, contrast.post.step)
    itself = (contrast.shock.step, contrast.shock.target)
    others = (act for act in contrast.folder.acts if (act.step, act.target) != itself)
    acts = " ".join(act_history(act for act in others if act.step in between))
    return [f"The shock is not all that was done between the waves. {acts}"] if acts else []


def confounds(contrast: Contrast, question: str | None = None) -> list[str]:
    """The caveats that undermine the change in one question, or else in the window's true ties."""
    folder, shock, post = contrast.folder, contrast.shock, contrast.post
    checks = {
        f"The shocked agent, {shock.target}, is not on the roster, so their standing is not "
        "reported.": shock.target not in post.roster,
        f"No chat file reaches step {post.step}, so the target's ties in the window since the "
        "shock are not known.": folder.chats_through(post.step) is None,
        f"The isolation was lifted or replaced at step {shock.ended}, before wave {post.id} at "
        f"step {post.step}.": not shock.is_in_force(post.step),
    }
    if question:
        checks |= _checks_of_asking(contrast.asking(question), question)
    else:
        checks[
            f"The window is {contrast.window_steps} steps long but the shock came at step "
            f"{shock.step}, so the window before it is shorter."
        ] = contrast.window_steps > shock.step
    found = [caveat for caveat, applies in checks.items() if applies]
    conflict = folder.chat_conflict(post.step)
    return [*found, conflict] if conflict else found


def _checks_of_asking(contrast: Contrast, question: str) -> dict[str, bool]:
    pre, post = (contrast.folder.provenance[wave.id] for wave in _waves(contrast))
    options = pre.options_unlike(post)
    checks = {
        f"Different minds answered before ({pre.mind}) and after ({post.mind}), so a change need "
        "not come from the shock.": bool(pre.mind and post.mind and pre.mind != post.mind),
        f"Waves {contrast.pre.id} and {contrast.post.id} were taken with different options "
        f"({', '.join(options)}), so a change need not come from the shock.": bool(options),
        "The folder holds only control waves, so before and after are controls.": bool(
            pre.control and post.control
        ),
    }
    target, waves = contrast.shock.target, _waves(contrast)
    checks[
        f"Only one of the waves {contrast.pre.id} and {contrast.post.id} was sampled, so no change "
        "is given. Take both alike, with --at and --sample or --full."
    ] = (contrast.pre.sample is None) != (contrast.post.sample is None)
    for wave in waves:
        checks[
            f"The sample of wave {wave.id} did not ask everyone about {target}, so their perceived "
            f"standing is unknown. A new wave with --at {wave.step} will."
        ] = wave.sample is not None and target not in wave.sample.covered
    if question == RECENT_TIE and pre.window_steps and post.window_steps:
        checks |= {
            f"{RECENT_TIE} named a window of {pre.window_steps} steps before the shock and "
            f"{post.window_steps} after it. A longer window holds more ties, so its change need "
            "not come from the shock. Ask with one window in both waves.": (
                pre.window_steps != post.window_steps
            ),
            f"The window that wave {contrast.post.id} named reaches back before the shock, which "
            f"dilutes it. Ask with a window of at most {contrast.window_steps} steps.": (
                post.window_steps > contrast.window_steps
            ),
        }
    return checks


def _waves(contrast: Contrast) -> tuple[Wave, Wave]:
    return contrast.pre, contrast.post


def _ids(contrast: Contrast) -> tuple[str, str]:
    return contrast.pre.id, contrast.post.id


def _both_ask_recent(contrast: Contrast) -> bool:
    return bool(asked_by_all(_waves(contrast.asking(RECENT_TIE)), [RECENT_TIE]))


def _estimates(
    pre: Sample | Score, post: Sample | Score, low: float = -math.inf, high: float = math.inf
) -> tuple[Estimate, Estimate, Estimate]:
    delta = Estimate(None)
    if isinstance(pre, Sample) and isinstance(post, Sample):
        delta = change(pre, post)
    elif isinstance(pre, Score) and isinstance(post, Score):
        delta = difference(pre, post)
    return pre.estimate(low, high), post.estimate(low, high), delta


def _exact(measure: str, source: str, pre: float | None, post: float | None) -> Change:
    delta = None if pre is None or post is None else post - pre
    return Change(measure, source, Estimate(pre), Estimate(post), Estimate(delta))


def _perceived_standing(wave: Wave, question: str, target: str, scope: str) -> Sample | Score:
    if wave.sample:
        return standing(wave, question, target, scope)
    if question in ALL_TIE_QUESTIONS:
        return mean_of(perceived_degrees(wave, question, target, scope))
    return mean_of(perceived_ranks(wave, question, target))


def _true_standing(wave: Wave, measure: str, target: str) -> float | None:
    if wave.edges is None:
        return None
    graph = wave.edges.graph()
    if measure == DEGREE:
        return network.degrees(graph)[target]
    return shared_ranks(true_scores(graph, measure))[target]


def _window_changes(contrast: Contrast) -> list[Change]:
    chats = contrast.folder.chats_through(contrast.post.step)
    if chats is None:
        return []
    shock, width = contrast.shock, contrast.window_steps
    before, after = (
        [n for pair, n in chats.counts(start, start + width).items() if shock.target in pair]
        for start in (shock.step - width, shock.step)
    )
    return [
        _exact(WINDOW_DEGREE, TRUTH, len(before), len(after)),
        _exact(WINDOW_CONVERSATIONS, TRUTH, sum(before), sum(after)),
    ]
