"""Who was asked about whom in a sampled wave, and from how many they were drawn.

There are two stages. Respondents are drawn in strata. For each of them, people are drawn in
strata, and every pair of those people is asked about. Ties among strangers would hardly ever turn
up that way, so they are drawn apart, as pairs.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from netcog_analysis.base.pairs import Pair

CERTAIN, CONTACT, TARGET_CONTACT, NEAR, FAR = "certain", "contact", "target_contact", "near", "far"
NAMED, OTHER = "named", "other"


@dataclass(frozen=True)
class Stratum:
    """A simple random sample, without replacement."""

    name: str
    size: int
    drawn: tuple[str, ...]

    @property
    def weight(self) -> float:
        return self.size / len(self.drawn)


@dataclass(frozen=True)
class Draw:
    """What one respondent is asked about."""

    strata: tuple[Stratum, ...]
    n_far_ties: int = 0
    """How many ties had an end in the stratum FAR."""
    far_ties: tuple[Pair, ...] = ()
    """A simple random sample of those."""
    passed_over: tuple[Pair, ...] = ()
    """Such ties among `people`. They count only as `far_ties`, or they would count twice."""

    @cached_property
    def people(self) -> tuple[str, ...]:
        """Those who are ranked and grouped: the respondent, the targets and those drawn."""
        return tuple(sorted(name for stratum in self.strata for name in stratum.drawn))

    @cached_property
    def listed(self) -> tuple[str, ...]:
        """Those whom the tie questions name."""
        return tuple(sorted({*self.people, *(name for pair in self.far_ties for name in pair)}))

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        """Those that are scored. The lists have others, among which the far ties hide."""
        return tuple(sorted({*combinations(self.people, 2), *self.far_ties}))

    @cached_property
    def contacts(self) -> frozenset[str]:
        """Those of the respondent's contacts who were drawn."""
        return frozenset(name for one in self.strata if one.name == CONTACT for name in one.drawn)

    @cached_property
    def weights(self) -> dict[str, float]:
        """How many of the town each of `people` stands for."""
        return {name: stratum.weight for stratum in self.strata for name in stratum.drawn}


@dataclass(frozen=True)
class SampleDesign:
    step: int
    """The strata come from the network as it was at this step."""
    last_planted: int
    n_respondents: int
    n_people: int
    """These two are the sizes asked for. The targets come on top."""
    targets: tuple[str, ...]
    late_targets: tuple[str, ...]
    """Added after the draw, so their contacts have no stratum."""
    respondents: tuple[Stratum, ...]
    draws: dict[str, Draw]
    """By respondent, sorted."""

    @property
    def covered(self) -> tuple[str, ...]:
        """Those whom everyone is asked about."""
        return (*self.targets, *self.late_targets)

    @property
    def is_named(self) -> bool:
        """Whether the user chose the respondents, who then stand for nobody else."""
        return self.respondents[0].name == NAMED

    def asking(self, names: Collection[str]) -> "SampleDesign":
        """Without the respondents who have left the town. They are still asked about."""
        strata = (
            Stratum(one.name, one.size - len(one.drawn) + len(kept), kept)
            for one in self.respondents
            if (kept := tuple(name for name in one.drawn if name in names))
        )
        draws = {name: draw for name, draw in self.draws.items() if name in names}
        return replace(self, respondents=tuple(strata), draws=draws)

    @cached_property
    def weights(self) -> dict[str, float]:
        """How many agents each respondent stands for."""
        return {name: stratum.weight for stratum in self.respondents for name in stratum.drawn}
