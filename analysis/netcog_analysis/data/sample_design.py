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
    """A simple random sample of the ties that have an end in the stratum FAR."""
    passed_over: tuple[Pair, ...] = ()
    """Far ties within `people`. They are scored only if in `far_ties`, to avoid counting twice."""

    @cached_property
    def people(self) -> tuple[str, ...]:
        """The people to rank and group: the respondent, the targets and the people drawn."""
        return tuple(sorted(name for stratum in self.strata for name in stratum.drawn))

    @cached_property
    def listed(self) -> tuple[str, ...]:
        """The people whom the tie questions name."""
        return tuple(sorted({*self.people, *(name for pair in self.far_ties for name in pair)}))

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        """The pairs that are scored. Questions also list other pairs, to hide the far ties."""
        return tuple(sorted({*combinations(self.people, 2), *self.far_ties}))

    @cached_property
    def contacts(self) -> frozenset[str]:
        """Those of the respondent's contacts who were drawn."""
        return frozenset(name for one in self.strata if one.name == CONTACT for name in one.drawn)

    @cached_property
    def weights(self) -> dict[str, float]:
        """The sampling weight of each of `people`: how many residents they represent."""
        return {name: stratum.weight for stratum in self.strata for name in stratum.drawn}


@dataclass(frozen=True)
class SampleDesign:
    step: int
    """The strata come from the network as it was at this step."""
    last_planted: int
    n_respondents: int
    n_people: int
    """`n_respondents` and `n_people` are the requested sizes, not counting the targets."""
    targets: tuple[str, ...]
    late_targets: tuple[str, ...]
    """Targets added after the draw, so their contacts have no stratum."""
    respondents: tuple[Stratum, ...]
    draws: dict[str, Draw]
    """By respondent, sorted."""

    @property
    def covered(self) -> tuple[str, ...]:
        """The people whom every respondent is asked about."""
        return (*self.targets, *self.late_targets)

    @property
    def is_named(self) -> bool:
        """Whether the user chose the respondents, who then stand for nobody else."""
        return self.respondents[0].name == NAMED

    def asking(self, names: Collection[str]) -> "SampleDesign":
        """Return the design with only `names` as respondents. The rest are still asked about."""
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
