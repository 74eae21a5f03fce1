"""Drawing the sample of a wave from the true network.

docs/reference/sampling.md gives the reasons.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from netcog.core.chance import Key
from netcog_analysis.base.pairs import Pair
from netcog_analysis.data import sample_design as words
from netcog_analysis.data.sample_design import Draw, SampleDesign, Stratum

PEOPLE_FOR_A_FAR_TIE = 5


class Network:
    """The ties, of talk, background or a system, that the strata are made from."""

    def __init__(self, roster: Sequence[str], ties: Iterable[Pair]) -> None:
        self.roster, self.ties = roster, sorted(set(ties))
        self._contacts: dict[str, set[str]] = {name: set() for name in roster}
        for one, other in self.ties:
            self._contacts[one].add(other)
            self._contacts[other].add(one)

    def contacts_of(self, names: Iterable[str]) -> set[str]:
        return {other for name in names for other in self._contacts[name]}

    def strata_for(self, respondent: str, targets: Sequence[str]) -> dict[str, list[str]]:
        contacts = self.contacts_of([respondent])
        return _first_that_fits(
            {
                words.CERTAIN: {respondent, *targets},
                words.CONTACT: contacts,
                words.TARGET_CONTACT: self.contacts_of(targets),
                words.NEAR: self.contacts_of(contacts),
                words.FAR: self.roster,
            }
        )

    def far_ties(self, strata: Mapping[str, Sequence[str]]) -> list[Pair]:
        far = set(strata.get(words.FAR, ()))
        return [pair for pair in self.ties if not far.isdisjoint(pair)]


def draw_design(
    network: Network,
    key: Key,
    n_respondents: int,
    n_people: int,
    targets: Sequence[str],
    named: Sequence[str] = (),
    last_planted: int = 0,
) -> SampleDesign:
    """Draw a sample. If respondents are `named`, they replace the drawn ones."""
    respondents = (
        (Stratum(words.NAMED, len(named), tuple(named)),)
        if named
        else _respondents(network, key, n_respondents, targets)
    )
    draws = {
        name: _draw_for(network, replace(key, agent=name), n_people, targets)
        for name in sorted(name for stratum in respondents for name in stratum.drawn)
    }
    sizes = (len(named) or n_respondents, n_people)
    return SampleDesign(key.step, last_planted, *sizes, tuple(targets), (), respondents, draws)


def covering(design: SampleDesign, network: Network, names: Sequence[str]) -> SampleDesign:
    """Extend a sample so that everyone is asked about `names`. Pass the draw's own `network`."""
    late, draws = (*design.late_targets, *names), {}
    for respondent, draw in design.draws.items():
        strata = network.strata_for(respondent, design.targets)
        key = Key(0, "", respondent, "cover", design.step)
        rest = _with_certain(strata, late)
        kept = [_refilled(one, rest[one.name], key) for one in draw.strata if one.name in rest]
        wider = replace(draw, strata=tuple(kept))
        draws[respondent] = replace(wider, passed_over=_among(wider, network.far_ties(strata)))
    return replace(design, late_targets=late, draws=draws)


def is_drawn_from(design: SampleDesign, network: Network) -> bool:
    """Whether a design fits this network. A fork may inherit one from its parent's future."""
    for respondent, draw in design.draws.items():
        strata = network.strata_for(respondent, design.targets)
        rest = _with_certain(strata, design.late_targets)
        if len(network.far_ties(strata)) != draw.n_far_ties or not all(
            len(members := rest.get(one.name, [])) == one.size and set(one.drawn) <= set(members)
            for one in draw.strata
        ):
            return False
    return True


def _with_certain(strata: Mapping[str, list[str]], names: Sequence[str]) -> dict[str, list[str]]:
    return _first_that_fits({**strata, words.CERTAIN: [*strata[words.CERTAIN], *names]})


def _refilled(stratum: Stratum, members: Sequence[str], key: Key) -> Stratum:
    """Replace people who left a stratum at random, so that it stays a simple random sample."""
    count = len(members if stratum.name == words.CERTAIN else stratum.drawn)
    drawn_first = sorted(key.shuffled(members, "draw"), key=lambda name: name not in stratum.drawn)
    return Stratum(stratum.name, len(members), tuple(sorted(drawn_first[:count])))


def _respondents(
    network: Network, key: Key, count: int, targets: Sequence[str]
) -> tuple[Stratum, ...]:
    """Draw respondents. A third are a target's contacts, since few others could notice a shock."""
    strata = _first_that_fits(
        {
            words.CERTAIN: targets,
            words.TARGET_CONTACT: network.contacts_of(targets),
            words.OTHER: network.roster,
        }
    )
    return _drawn(strata, count, (words.OTHER, words.TARGET_CONTACT, words.OTHER), key)


def _draw_for(network: Network, key: Key, count: int, targets: Sequence[str]) -> Draw:
    strata = network.strata_for(key.agent, targets)
    turns = (words.CONTACT, words.NEAR, words.FAR, words.TARGET_CONTACT)
    ties = network.far_ties(strata)
    # Draw indices, since shuffling a large town's ties for each respondent would be slow.
    places: set[int] = set()
    for last in range(max(len(ties) - count // PEOPLE_FOR_A_FAR_TIE, 0), len(ties)):
        place = key.between(0, last, f"tie {last}")  # Floyd's algorithm
        places.add(last if place in places else place)
    drawn = tuple(ties[place] for place in sorted(places))
    draw = Draw(_drawn(strata, count, turns, key), len(ties), drawn)
    return replace(draw, passed_over=_among(draw, ties))


def _among(draw: Draw, ties: Iterable[Pair]) -> tuple[Pair, ...]:
    return tuple(sorted(set(combinations(draw.people, 2)).intersection(ties)))


def _first_that_fits(candidates: Mapping[str, Collection[str]]) -> dict[str, list[str]]:
    """Put each person in the first stratum that lists them. Empty strata are left out."""
    strata, placed = {}, set[str]()
    for name, members in candidates.items():
        if rest := sorted(set(members) - placed):
            strata[name] = rest
            placed.update(rest)
    return strata


def _drawn(
    strata: Mapping[str, Sequence[str]], count: int, turns: Sequence[str], key: Key
) -> tuple[Stratum, ...]:
    """Share `count` draws among the strata in turn, skipping any that is used up, and draw."""
    places = {name: len(members) * (name == words.CERTAIN) for name, members in strata.items()}
    for name in [*turns] * count:
        if count and name in strata and places[name] < len(strata[name]):
            places[name] += 1
            count -= 1
    return tuple(
        Stratum(name, len(members), tuple(sorted(key.shuffled(members, "draw")[: places[name]])))
        for name, members in strata.items()
    )
