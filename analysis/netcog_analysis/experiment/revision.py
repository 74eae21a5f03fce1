"""Whether respondents give up a tie that has lapsed, or merely see fewer new ones.

The same respondents are compared on the same pairs: ties that lapsed in one arm and went on in the
other. Within one arm the ties that go on are the stronger ones, so even a fixed picture of the
town would seem to be revised.
"""

from collections.abc import Collection, Sequence

from netcog_analysis.experiment.snapshot import Snapshot
from netcog_analysis.reading.evidence import About
from netcog_analysis.reading.waves import Wave
from netcog_analysis.sampled.ties import pair_frame
from netcog_analysis.vocabulary import RECENT_TIE


def beliefs_at_stake(
    pre: Snapshot, arm: Snapshot, against: Snapshot, respondents: Sequence[str]
) -> list[About]:
    """True yeses on third-party pairs, where the tie then lapsed in `arm` alone.

    They are those that got an answer in both arms.
    """
    before, lapsing, going_on = (one.truth(RECENT_TIE) for one in (pre, arm, against))
    if not (before and lapsing and going_on):
        return []
    pairs = sorted((before.counts.keys() & going_on.counts.keys()) - lapsing.counts.keys())
    earlier, *later = (one.wave.beliefs(RECENT_TIE) for one in (pre, arm, against))
    return [
        (who, pair)
        for who in respondents
        for pair in pairs
        if who not in pair
        and earlier.get(who, {}).get(pair)
        and all(pair in beliefs.get(who, ()) for beliefs in later)
    ]


def share_kept(wave: Wave, at_stake: Collection[About]) -> float | None:
    beliefs = wave.beliefs(RECENT_TIE)
    kept = {(who, pair) for who, pair in at_stake if beliefs[who][pair]}
    part, whole = _total(wave, kept), _total(wave, set(at_stake))
    return part / whole if whole else None


def _total(wave: Wave, beliefs: Collection[About]) -> float:
    if wave.sample is None:
        return len(beliefs)
    frame = pair_frame(wave)
    return frame.total(frame.of(lambda *about: about in beliefs))
