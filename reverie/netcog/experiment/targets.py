"""Whom each arm is about, by the protocol's rule, from the burn-in's conversations."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from statistics import median

from netcog.core.chance import Key
from netcog.engine.journal import EventKind
from netcog.experiment.protocols.schema import BROKER, HUB, PLACEBO, TargetRule
from netcog.memory.records import ties_holding
from netcog.store import eventlog, spread
from netcog.store.runfile import RunFile
from netcog.town.sources.toml_files import MAX_PEOPLE
from netcog.town.text.relations import stated_ties
from netcog_analysis.base.pairs import Pair, pair_of

PARTNER, STRANGER = "partner", "stranger"
ROLES = (HUB, BROKER, PLACEBO, PARTNER, STRANGER)


@dataclass
class Targets:
    by_role: dict[str, str | None] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    """For each role in which the rule had something to settle, what it did."""

    def resolve(self, target: str) -> str | None:
        return self.by_role.get(target, target)

    def unfilled(self, people: Iterable[str]) -> list[str]:
        return [one for one in people if self.resolve(one) is None]


def targets_at(
    file: RunFile,
    step: int,
    rule: TargetRule,
    lots: Mapping[str, Sequence[str]],
    used: Iterable[str],
) -> Targets:
    """Fill the roles. A "someone" is the first candidate who is in town and has no `used` role."""
    from netcog_analysis.base import network

    config, talks = file.checkpoint(step).config, eventlog.conversations(file, until=step)
    counts = _system_ties(file, step) if file.town.model else eventlog.count_by_pair(talks)
    graph = network.tie_graph(file.town.roster, counts)
    # It takes memory in the square of the people, so a larger crowd has no broker.
    between = network.betweenness(graph) if len(graph) <= MAX_PEOPLE else dict.fromkeys(graph, 0.0)
    key = Key(config.seed, config.stream, "", "targets", step)
    gone = spread.removed(file, step)
    degrees, betweenness = (
        {name: score for name, score in scores.items() if name not in gone}
        for scores in (network.degrees(graph), between)
    )
    targets = choose_targets(degrees, betweenness, rule, key)
    if {PARTNER, STRANGER} & (used := set(used)):
        history = eventlog.statements(file, step, file.checkpoint(step).last_event)
        bonds = (tie for tie in stated_ties(file.town.roster, history) if tie.tie_background)
        bonded = {(tie.node_a, tie.node_b) for tie in bonds}
        _choose_beside_the_hub(targets, sorted(degrees), eventlog.count_by_pair(talks), bonded, key)
    busy = {*gone, *(targets.by_role.get(role) for role in used)}
    for phrase, candidates in lots.items():
        targets.by_role[phrase] = next((name for name in candidates if name not in busy), None)
        if targets.by_role[phrase] is None:
            targets.notes[phrase] = f"Nobody is left to be '{phrase}'."
    return targets


def _system_ties(file: RunFile, step: int) -> Counter[Pair]:
    """A model's people do not talk, so their roles go by the ties that its systems make."""
    ties = eventlog.ties_in(eventlog.events(file, EventKind.TIE, until=step))
    layers = sorted({tie.layer for tie in ties})
    return Counter(pair_of(*pair) for layer in layers for pair in ties_holding(ties, layer))


def _choose_beside_the_hub(
    targets: Targets, people: Sequence[str], talks: Counter[Pair], bonded: Set[Pair], key: Key
) -> None:
    """The partner has talked with the hub most often. The stranger has no tie with it at all."""
    hub = targets.by_role[HUB]
    pairs = {name: pair_of(hub, name) for name in people if hub and name != hub}
    most = max((talks[pair] for pair in pairs.values()), default=0)
    eligible = {
        PARTNER: [name for name, pair in pairs.items() if talks[pair] == most > 0],
        STRANGER: [name for name, pair in pairs.items() if not talks[pair] and pair not in bonded],
    }
    for role, names in eligible.items():
        targets.by_role[role] = key.choose(names, role) if names else None
        if not names:
            targets.notes[role] = f"Nobody can be the hub's {role}."


def choose_targets(
    degrees: Mapping[str, float], betweenness: Mapping[str, float], rule: TargetRule, key: Key
) -> Targets:
    targets = Targets()

    def highest(role: str, measure: str, scores: Mapping[str, float]) -> str | None:
        # Equal betweenness can differ in its last bits.
        top = round(max(scores.values(), default=0), 9)
        equals = sorted(name for name, score in scores.items() if round(score, 9) == top > 0)
        if not equals:
            targets.notes[role] = f"There is no {role}: nobody eligible has any {measure}."
            return None
        chosen = equals[0] if rule.ties == "name" else key.choose(equals, role)
        if len(equals) > 1:
            how = "name" if rule.ties == "name" else "lot"
            targets.notes[role] = f"{', '.join(equals)} tied for {role}; {chosen} won by {how}."
        return chosen

    hub = highest(HUB, "degree", degrees)
    broker = highest(BROKER, "betweenness", betweenness)
    if hub is not None and broker == hub:
        targets.notes.pop(BROKER, None)
        if rule.hub_is_broker == "next":
            others = {name: score for name, score in betweenness.items() if name != hub}
            broker = highest(BROKER, "betweenness", others)
        elif rule.hub_is_broker == "skip":
            broker = None
        outcome = {"next": "passed to the next", "same": "was kept", "skip": "was left empty"}
        note = (
            f"{hub} was both hub and broker, and the broker's role {outcome[rule.hub_is_broker]}."
        )
        targets.notes[BROKER] = f"{note} {targets.notes.get(BROKER, '')}".strip()

    middle = median(degrees.values())
    rim = sorted(n for n, degree in degrees.items() if degree <= middle and n not in (hub, broker))
    # Isolating someone who talks to nobody would disturb nothing, so that is the last resort.
    eligible = [name for name in rim if degrees[name]] or rim
    if not eligible:
        targets.notes[PLACEBO] = "There is no placebo: nobody is peripheral."
    placebo = key.choose(eligible, PLACEBO) if eligible else None
    targets.by_role = {HUB: hub, BROKER: broker, PLACEBO: placebo}
    return targets
