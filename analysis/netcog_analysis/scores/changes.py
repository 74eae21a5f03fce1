"""What changed across a shock: the accuracy of each instrument, and the target's standing."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from netcog_analysis import network
from netcog_analysis.reading.waves import Wave
from netcog_analysis.scores.accuracy import accuracy
from netcog_analysis.scores.alignment import Contrast
from netcog_analysis.scores.ranks import self_ratings, shared_ranks, true_scores
from netcog_analysis.scores.standing import perceived_degrees, perceived_ranks
from netcog_analysis.scores.truths import named_window_truth
from netcog_analysis.scores.uncertainty import Estimate, Sample, change, mean_of
from netcog_analysis.vocabulary import (
    BRIDGE,
    CENTRALITY,
    INSTRUMENT_LABELS,
    RECENT_TIE,
    SELF_POSITION,
    TIE_QUESTIONS,
)

TRUTH = "truth"
DEGREE = "degree"
WINDOW_DEGREE = "window_degree"
NAMED_WINDOW_DEGREE = "named_window_degree"
WINDOW_CONVERSATIONS = "window_conversations"

TARGET_MEANING = (
    "Perceived values are means over the respondents other than the target. Perceived degree is "
    "the share of the target's answered pairs that a respondent calls tied, times the number of "
    "other agents. True degree and true ranks come from all conversations so far, and equal "
    "scores share the mean of their ranks. That graph never loses a tie, so the window measures "
    "count only the time from the shock to the later wave, against the same length of time "
    "before the shock. Where both waves asked about recent talk, degree in the named window counts "
    "the time that each question named."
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

    @property
    def is_known(self) -> bool:
        return self.pre.value is not None or self.post.value is not None


def accuracy_changes(contrast: Contrast) -> list[Change]:
    """One for each of the instruments, with empty estimates where it cannot be scored.

    The optional question on recent talk comes last, and only if both waves asked it.
    """
    changes = []
    for instrument in (*INSTRUMENT_LABELS, *([RECENT_TIE] if _both_ask_recent(contrast) else [])):
        pre = accuracy(contrast.folder, contrast.pre, instrument)
        post = accuracy(contrast.folder, contrast.post, instrument)
        estimates = _estimates(pre.sample, post.sample, -1, 1)
        changes.append(Change(pre.measure, instrument, *estimates, scored_against=pre.truth))
    return changes


def target_changes(contrast: Contrast) -> list[Change]:
    """The target's true and perceived degree and ranks, as far as the files give them."""
    target, waves = contrast.shock.target, (contrast.pre, contrast.post)
    if any(target not in wave.roster for wave in waves):
        return []
    n = len(contrast.post.roster)

    def true(measure: str, of: Callable[[Wave, str, str], float | None]) -> Change:
        return _exact(measure, TRUTH, *(of(wave, measure, target) for wave in waves))

    def perceived(measure: str, question: str) -> Change:
        is_rank = measure == question
        of, low, high = (perceived_ranks, 1, n) if is_rank else (perceived_degrees, 0, n - 1)
        pre, post = (mean_of(of(wave, question, target)) for wave in waves)
        return Change(measure, question, *_estimates(pre, post, low, high))

    in_named_window = []
    if _both_ask_recent(contrast):
        truths = (named_window_truth(contrast.folder, wave) for wave in waves)
        degrees = (sum(target in pair for pair in one.counts) if one else None for one in truths)
        in_named_window = [
            _exact(NAMED_WINDOW_DEGREE, TRUTH, *degrees),
            perceived(NAMED_WINDOW_DEGREE, RECENT_TIE),
        ]
    changes = [
        true(DEGREE, _true_standing),
        *(perceived(DEGREE, question) for question in TIE_QUESTIONS),
        *_window_changes(contrast),
        *in_named_window,
        true(CENTRALITY, _true_standing),
        perceived(CENTRALITY, CENTRALITY),
        true(BRIDGE, _true_standing),
        perceived(BRIDGE, BRIDGE),
        _exact(SELF_POSITION, SELF_POSITION, *(self_ratings(wave).get(target) for wave in waves)),
    ]
    return [one for one in changes if one.is_known]


def caveats(contrast: Contrast) -> list[str]:
    """What a reader must know before trusting the changes."""
    shock, post = contrast.shock, contrast.post
    chats = contrast.folder.chats_through(post.step)
    records = [contrast.folder.provenance[wave.id] for wave in (contrast.pre, post)]
    minds, windows = [one.mind for one in records], [one.window_steps for one in records]
    options = [one.record.get("options") for one in records]
    windows_differ = _both_ask_recent(contrast) and all(windows) and windows[0] != windows[1]
    checks = {
        f"The shocked agent, {shock.target}, is not on the roster, so their standing is not "
        "reported.": shock.target not in post.roster,
        f"No chat file reaches step {post.step}, so the target's ties in the window since the "
        "shock are not known.": chats is None,
        "The chat file's times have lost their seconds, so a conversation within a minute of a "
        "window's edge may be on the wrong side of it.": chats is not None and chats.lost_seconds,
        f"The window is {contrast.window_steps} steps long but the shock came at step "
        f"{shock.step}, so the window before it is shorter.": contrast.window_steps > shock.step,
        f"The isolation was lifted or replaced at step {shock.ended}, before wave {post.id} at "
        f"step {post.step}.": not shock.is_in_force(post.step),
        f"Different minds answered before ({minds[0]}) and after ({minds[1]}), so a change need "
        "not come from the shock.": all(minds) and minds[0] != minds[1],
        f"Waves {contrast.pre.id} and {post.id} were taken with different options, so a change "
        "need not come from the shock.": all(options) and options[0] != options[1],
        f"{RECENT_TIE} named a window of {windows[0]} steps before the shock and {windows[1]} "
        "after it. A longer window holds more ties, so its change need not come from the shock. "
        "Ask with one window in both waves.": windows_differ,
        "The folder holds only control waves, so before and after are controls.": all(
            one.control for one in records
        ),
    }
    for wave in (contrast.pre, post):
        same = f"Everyone gave the same self-rating in wave {wave.id}, so it has no accuracy."
        checks[same] = len(set(self_ratings(wave).values())) == 1
    found = [caveat for caveat, applies in checks.items() if applies]
    conflict = contrast.folder.chat_conflict(post.step)
    return [*found, conflict] if conflict else found


def _both_ask_recent(contrast: Contrast) -> bool:
    return all(wave.answers_to(RECENT_TIE) for wave in (contrast.pre, contrast.post))


def _estimates(
    pre: Sample, post: Sample, low: float = -math.inf, high: float = math.inf
) -> tuple[Estimate, Estimate, Estimate]:
    return pre.estimate(low, high), post.estimate(low, high), change(pre, post)


def _exact(measure: str, source: str, pre: float | None, post: float | None) -> Change:
    delta = None if pre is None or post is None else post - pre
    return Change(measure, source, Estimate(pre), Estimate(post), Estimate(delta))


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
