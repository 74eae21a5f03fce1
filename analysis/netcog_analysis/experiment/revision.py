"""Whether respondents give up a tie that has lapsed, or merely see fewer new ones.

The same respondents are compared on the same pairs: ties that lapsed in one arm and went on in the
other. Within one arm the ties that go on are the stronger ones, so even a fixed picture of the
town would seem to be revised.
"""

from collections.abc import Sequence

from netcog_analysis.base.vocabulary import RECENT_TIE
from netcog_analysis.data.evidence import About
from netcog_analysis.experiment.snapshot import Snapshot
from netcog_analysis.measures.standing import share_of_yeses


class Revision:
    """True yeses on third-party pairs before the shock, followed into both arms."""

    def __init__(
        self, pre: Snapshot, arm: Snapshot, against: Snapshot, respondents: Sequence[str]
    ) -> None:
        self.lapsed: list[About] = []
        """The (respondent, pair) answers whose tie lapsed in `arm` but not in `against`."""
        self._lasting: list[About] = []
        before, shocked, unshocked = (one.truth(RECENT_TIE) for one in (pre, arm, against))
        if not (before and shocked and unshocked):
            return
        earlier, *later = (one.wave.whole_beliefs(RECENT_TIE) for one in (pre, arm, against))
        for pair in sorted(before.counts.keys() & unshocked.counts.keys()):
            (self._lasting if pair in shocked.counts else self.lapsed).extend(
                (who, pair)
                for who in respondents
                if who not in pair
                and earlier.get(who, {}).get(pair)
                and all(pair in beliefs.get(who, ()) for beliefs in later)
            )

    def kept(self, seen: Snapshot) -> float | None:
        return share_of_yeses(seen.wave, RECENT_TIE, self.lapsed)

    def kept_beyond_lasting(self, seen: Snapshot) -> float | None:
        """Return the share of yeses kept on lapsed ties, minus the share on lasting ties.

        A general fall in yes answers lowers both shares, and so cancels out.
        """
        lapsed, lasting = self.kept(seen), share_of_yeses(seen.wave, RECENT_TIE, self._lasting)
        return None if lapsed is None or lasting is None else lapsed - lasting
