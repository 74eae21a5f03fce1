"""Whether a wave is sampled, by which design, and whether it is too large to take."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from netcog.core.chance import Key
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.survey.instruments import Instrument
from netcog.survey.logged_facts import Past
from netcog.survey.sampling import (
    PEOPLE_FOR_A_FAR_TIE,
    Network,
    covering,
    draw_design,
    is_drawn_from,
)
from netcog.town.text.names import resolve_names
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.pairs import pair_of
from netcog_analysis.data.sample_design import SampleDesign

FULL_BY_DEFAULT = 30
LARGEST_FULL_TOWN = 60
MOST_ROWS = 1_200_000
# Minimum, default and maximum sizes. The minimum lets each stratum's variance be estimated.
_RESPONDENTS = (6, 30, 300)
_PEOPLE = (16, 20, 40)
_MOST_COVERED = 10
_USE_A_SAMPLE = "Take a sampled wave, with --sample (in a protocol, sample = true)."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SampleRequest:
    is_sampled: bool | None = None
    respondents: int | None = None
    people: int | None = None
    cover: Sequence[str] = ()
    """Those whom every respondent is to be asked about, beside the hub and the broker."""

    @property
    def is_sized(self) -> bool:
        return self.respondents is not None or self.people is not None

    def applies(self, n_agents: int, follows_a_sample: bool = False) -> bool:
        """Whether the wave is to be sampled. Raises if the request cannot be met."""
        if self.is_sampled is False and self.is_sized:
            raise NetcogError("A full wave has no sample to size. Leave out --full, or the sizes.")
        for flag, size, (least, _, most) in (
            ("--sample-respondents", self.respondents, _RESPONDENTS),
            ("--sample-people", self.people, _PEOPLE),
        ):
            if size is not None and not (type(size) is int and least <= size <= most):
                raise NetcogError(f"{flag} must be a whole number from {least} to {most}.")
        if len(self.cover) > _MOST_COVERED:
            raise NetcogError(f"A sample covers up to {_MOST_COVERED} targets. Name fewer.")
        if self.is_sampled is None:
            return self.is_sized or follows_a_sample or n_agents > FULL_BY_DEFAULT
        return self.is_sampled

    def sizes(self, n_agents: int) -> tuple[int, int]:
        """Return how many respondents, and people for each. Defaults shrink in a small town."""
        respondents, people = (
            max(least, min(usual, n_agents // 2)) for least, usual, _ in (_RESPONDENTS, _PEOPLE)
        )
        return self.respondents or respondents, self.people or people


def check_size(
    request: SampleRequest,
    is_sampled: bool,
    n_agents: int,
    n_named: int,
    instruments: Sequence[Instrument],
) -> None:
    """Refuse a wave that would be too large, before any work is done."""
    if is_sampled and n_named and request.respondents:
        raise NetcogError("Name the respondents or give --sample-respondents, not both.")
    respondents, listed = n_named or n_agents, n_agents
    if is_sampled:
        drawn, people = request.sizes(n_agents)
        certain = 2 + len(request.cover)
        respondents = n_named or min(drawn + certain, n_agents)
        listed = min(1 + certain + people + 2 * (people // PEOPLE_FOR_A_FAR_TIE), n_agents)
    rows_of = {"tie": listed * (listed - 1), "rank": listed, "group": listed + 1, "scale": 1}
    rows_of["known"] = respondents if is_sampled else n_agents
    rows = respondents * sum(rows_of.get(one.form, 0) for one in instruments)
    if not is_sampled and n_agents > LARGEST_FULL_TOWN:
        raise NetcogError(
            f"A full wave of {n_agents:,} agents would have {rows:,} rows, and is taken only of "
            f"towns up to {LARGEST_FULL_TOWN}. {_USE_A_SAMPLE}"
        )
    if rows > MOST_ROWS:
        fix = "Lower --sample-respondents or --sample-people." if is_sampled else _USE_A_SAMPLE
        raise NetcogError(
            f"This wave would have about {rows:,} rows, and the limit is {MOST_ROWS:,}. {fix} "
            "Or ask fewer questions, with --instruments."
        )


def design_for(
    file: RunFile,
    past: Past,
    seed: int,
    request: SampleRequest,
    named: Sequence[str],
    earlier: Sequence[SampleDesign],
) -> SampleDesign:
    """The latest of the `earlier` designs that fits the request, or else a new one."""
    roster = file.town.roster
    wanted = [*dict.fromkeys(resolve_names(request.cover, roster))][:_MOST_COVERED]
    design = next((one for one in reversed(earlier) if _fits(one, request, named)), None)
    if design:
        if not (late := [name for name in wanted if name not in design.covered]):
            return design
        network = network_of(Past(file, design.step, design.last_planted))
        if is_drawn_from(design, network):
            return covering(design, network, late)
        _log.warning("The earlier sample comes from another past, so a new one is drawn.")
    targets = sorted({*wanted, *hub_and_broker(past)})
    key, sizes = Key(seed, "", "", "sample", past.step), request.sizes(len(roster))
    return draw_design(network_of(past), key, *sizes, targets, named, past.last_planted)


def _fits(design: SampleDesign, request: SampleRequest, named: Sequence[str]) -> bool:
    return (
        tuple(named) == (tuple(design.draws) if design.is_named else ())
        and request.respondents in (None, design.n_respondents)
        and request.people in (None, design.n_people)
    )


def network_of(past: Past) -> Network:
    bonds = ((tie.node_a, tie.node_b) for tie in past.background if tie.tie_background)
    talks = (pair for talk in past.talks for pair in talk.pairs)
    of_systems = (pair_of(tie.one, tie.other) for tie in past.system_ties)
    return Network(past.roster, [*talks, *bonds, *of_systems])


def hub_and_broker(past: Past) -> list[str]:
    """Whom `netcog shock` would choose at this step."""
    from netcog_analysis.base import network

    if not past.talks:
        return []
    graph = network.tie_graph(past.roster, eventlog.count_by_pair(past.talks))
    return sorted(set(filter(None, (network.hub(graph), network.broker(graph)))))
