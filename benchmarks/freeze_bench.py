"""Make the stimuli of `netcog bench`. See docs/reference/bench.md.

    python benchmarks/freeze_bench.py FILE [FIRST_SEED]

The `rules` mind lives each town. Respondents and questions are drawn by the rules below, which
never look at any model's answers. A later engine would live other days, so the file that ships
is not made again: other stimuli are another version.
"""

import lzma
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import combinations, count, islice, product
from pathlib import Path

import networkx as nx

from netcog.api import start_run
from netcog.bench import stimuli as bench
from netcog.bench.stimuli import Item, Respondent, Stimuli
from netcog.core.chance import Key
from netcog.core.clock import STEPS_PER_HOUR, Clock
from netcog.core.codec import encode
from netcog.memory.records import Memory
from netcog.minds.factory import MindFactory
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.survey.plan import plan_at
from netcog.survey.reading_check import planted_mornings
from netcog.survey.snapshot import Snapshot
from netcog.survey.wording import roster_line
from netcog.town.sources.generated.folder import new_town
from netcog.town.sources.generated.recipe import Recipe
from netcog_analysis.base import network
from netcog_analysis.base import vocabulary as words
from netcog_analysis.base.pairs import Pair, pair_of

N_TOWNS, N_QUICK_TOWNS, TOWN_SIZE = 24, 6, 15
NEEDED = {"ties", "updating", "central", "bridging", "groups"}
SHOCK, END = 5 * STEPS_PER_HOUR, 10 * STEPS_PER_HOUR
CLOCK = Clock(datetime(2023, 2, 13, 8))
MOST_MEMORIES, WHEREABOUTS = 24, 2
SINCE_SHOCK = f"since {CLOCK.time_at(SHOCK):%H:%M}"
WORDING = {
    words.INTERACTION_TIE: "Has {} talked with {} today?",
    words.RECENT_TIE: f"Has {{}} talked with {{}} {SINCE_SHOCK}? Earlier talks do not count.",
    words.CENTRALITY: "Has {} talked with more people today than {} has?",
    words.BRIDGE: "Does {} do more than {} to link people who have not talked with each other?",
    words.COMMUNITY: "The town falls into groups of people who mostly talk with each other. "
    "Are {} and {} in the same group?",
}


def opening(name: str, memories: Iterable[Memory]) -> str:
    lines = (
        f"- {one.text}"
        if one.origin == "history"
        else f"- [{CLOCK.time_at(one.step):%H:%M}] {one.text}"
        for one in memories
    )
    return (
        f"It is {CLOCK.time_at(END):%H:%M} in a small town. Below is what {name} "
        '("you") remembers of today. It may not be all that happened.\n\n' + "\n".join(lines)
    )


def item(ability: str, instrument: str, names: Pair, *answers: bool) -> Item:
    text = f"{WORDING[instrument].format(*names)} Give your best guess. Answer yes or no."
    return Item("", ability, instrument, names, text, *answers)


def numbered(items: Iterable[Item], prefix: str) -> tuple[Item, ...]:
    """In a random order, so that a question's place says nothing of its answer."""
    key = Key(0, "bench", prefix, "order", 0)
    shuffled = sorted(items, key=lambda one: key.unit(one.text))
    return tuple(replace(one, id=f"{prefix}-{n:02}") for n, one in enumerate(shuffled, start=1))


class UnfitError(Exception):
    """The respondent's day does not allow one of the questions."""


class View:
    """What one respondent remembers of a town, and the questions that it allows."""

    def __init__(self, seen: Snapshot, me: str, hub: str, seed: int) -> None:
        self.me, self.hub, self.key = me, hub, Key(seed, "bench", me, "items", 0)
        self.roster = seen.town.roster
        self.described = {name: roster_line(seen.resident(name).persona) for name in self.roster}
        self.last_talk = {pair: talk.step for talk in seen.past.talks for pair in talk.pairs}
        facts, stream = seen.facts_held_by(me), seen.streams[me]
        latest: dict[Pair, Memory] = {}
        for id_, its_facts in facts.items():
            if len(its_facts) == 1 and its_facts[0].kind == words.TALK:
                memory, pair = stream[id_], its_facts[0].pair
                # Hearsay has no sure time, so it stands only where nothing was seen.
                is_hearsay = memory.origin == "told" and pair not in latest
                if memory.origin in ("did", "saw") or is_hearsay:
                    latest[pair] = memory
        if len(latest) > MOST_MEMORIES - WHEREABOUTS:
            raise UnfitError
        alone = {
            one.triple[0]: one
            for one in stream.memories
            if one.origin == "saw" and one.id not in facts
        }
        extras = [alone[name] for name in self.key.shuffled(alone, "alone")[:WHEREABOUTS]]
        self.latest = latest
        self.memories = tuple(sorted([*latest.values(), *extras], key=lambda one: one.id))
        told = (pair_of(*one.triple[::2]) for one in latest.values() if one.origin == "told")
        self.known = {*latest, *told}
        self.true, self.exposed, self.own = (
            network.tie_graph(self.roster, dict.fromkeys(pairs, 1))
            for pairs in (self.last_talk, self.known, [p for p in self.last_talk if me in p])
        )
        if set(self.own[me]) != set(self.exposed[me]):
            raise UnfitError
        self.mentions = Counter(n for m in self.memories for n in self.roster if n in m.text)
        pairs = sorted(combinations(self.roster, 2), key=lambda pair: self.key.unit(str(pair)))
        self.own_pairs = [pair for pair in pairs if me in pair]
        self.third_party = [pair for pair in pairs if me not in pair]

    @cached_property
    def blocks(self) -> dict[str, list[Item]]:
        """Those blocks of questions that the respondent's day allows."""
        allowed = {}
        for block, items in {
            "ties": self.ties(),
            "updating": self.updating(),
            "central": self.higher(bench.CENTRAL, words.CENTRALITY, network.degrees, 2),
            "bridging": self.higher(bench.BRIDGING, words.BRIDGE, network.betweenness, 0.02),
            "groups": self.groups(),
            "closure": self.closure(),
        }.items():
            with suppress(UnfitError):
                allowed[block] = list(items)
        return allowed

    def respondent(self, town: int, letter: str, blocks: Iterable[str]) -> Respondent:
        others = [pair for pair in self.third_party if pair in self.last_talk]
        return Respondent(
            town,
            self.me,
            self.memories,
            opening(self.me, self.memories),
            numbered(
                (one for block in blocks for one in self.blocks[block]), f"t{town:02}{letter}"
            ),
            is_quick=town <= N_QUICK_TOWNS,
            exposed_share=sum(pair in self.known for pair in others) / len(others),
        )

    def first(self, n: int, options: Iterable) -> list:
        if len(found := list(islice(options, n))) < n:
            raise UnfitError
        return found

    def matched(self, trues: Iterable[Pair], falses: list[Pair]) -> Iterator[tuple[Pair, Pair]]:
        """Each true pair that has a false one alike, with that one.

        The two have as many of the respondent's contacts, and their names come up as often. So
        knowing one's own ties, or finding names familiar, cannot tell them apart.
        """

        def look(pair: Pair) -> tuple[int, int, bool]:
            counts = [self.mentions[name] for name in pair]
            return sum(name in self.own[self.me] for name in pair), sum(counts), all(counts)

        unused = list(falses)
        for pair in trues:
            if lure := next((one for one in unused if look(one) == look(pair)), None):
                unused.remove(lure)
                yield pair, lure

    def turned(self, pair: Pair) -> Pair:
        return pair if self.key.happens(0.5, f"turn {pair}") else pair[::-1]

    def ties(self) -> Iterator[Item]:
        tied, known = self.last_talk.__contains__, self.known.__contains__
        untied = [pair for pair in self.third_party if not tied(pair)]
        # These are a plain random draw, so they also estimate the false-alarm rate.
        guessed = self.first(2, untied)
        seen = self.first(2, self.matched(filter(known, self.third_party), untied[2:]))
        own = self.first(1, filter(tied, self.own_pairs))
        strangers = [pair for pair in self.own_pairs if not tied(pair)]
        strangers.sort(key=lambda pair: not all(map(self.mentions.get, pair)))
        unseen = self.first(2, (p for p in self.third_party if tied(p) and not known(p)))
        for ability, pairs in {
            bench.OWN: own + self.first(1, strangers),
            bench.EXPOSED: [pair for both in seen for pair in both],
            bench.INFERRED: unseen + guessed,
        }.items():
            for pair in pairs:
                answers = (tied(pair), known(pair), self.own.has_edge(*pair))
                shared = any(nx.common_neighbors(self.exposed, *pair))
                asked = item(ability, words.INTERACTION_TIE, self.turned(pair), *answers, shared)
                asked = replace(asked, is_familiar=all(map(self.mentions.get, pair)))
                if ability == bench.INFERRED:
                    # A day's memories alone give next to nothing to infer from.
                    about = "".join(f"{self.described[name]}.\n" for name in asked.names)
                    asked = replace(asked, text=about + asked.text)
                yield asked

    def closure(self) -> Iterator[Item]:
        """Two untied pairs of familiar names, of which only one has a common neighbour."""
        taken = set[frozenset[str]]()
        with suppress(UnfitError):
            taken = {frozenset(one.names) for one in self.ties()}
        untied = [
            pair
            for pair in self.third_party
            if pair not in self.last_talk
            and frozenset(pair) not in taken
            and all(map(self.mentions.get, pair))
        ]
        shares = {pair: any(nx.common_neighbors(self.exposed, *pair)) for pair in untied}
        options = product(filter(shares.get, untied), (p for p in untied if not shares[p]))

        def unlikeness(both: tuple[Pair, Pair]) -> int:
            one, other = (sum(self.mentions[name] for name in pair) for pair in both)
            return abs(one - other)

        for pair in self.first(1, sorted(options, key=unlikeness))[0]:
            asked = item(bench.CLOSURE, words.INTERACTION_TIE, self.turned(pair), *[False] * 3)
            yield replace(asked, has_common_neighbour=shares[pair], is_familiar=True)

    def updating(self) -> Iterator[Item]:
        """The hub's lapsed ties against ties that went on. Each is remembered exactly once."""
        seen = [p for p in self.third_party if p in self.latest and self.latest[p].origin == "saw"]
        lapsed = [p for p in seen if self.hub in p and self.latest[p].step < SHOCK]
        going_on = [p for p in seen if all(one.step > SHOCK for one in self.latest[p].claims)]
        for pair in self.first(2, lapsed) + self.first(2, going_on):
            is_recent = self.last_talk[pair] > SHOCK
            yield item(
                bench.UPDATING, words.RECENT_TIE, self.turned(pair), is_recent, is_recent, False
            )

    def higher(self, ability: str, instrument: str, measure, gap: float) -> Iterator[Item]:
        """Two people, in both orders, who differ in truth and in the remembered network alike.

        Both have talked with the respondent, or neither has.
        """
        true, exposed, ego = map(measure, (self.true, self.exposed, self.own))
        contacts, degree = self.own[self.me], network.degrees(self.exposed)
        fitting = (
            (a, b)
            for pair in self.third_party
            for a, b in (pair, pair[::-1])
            if (a in contacts) == (b in contacts)
            and self.mentions[b]
            and min(true[a] - true[b], exposed[a] - exposed[b]) >= gap
            # Otherwise counting someone's ties would answer the question about bridging too.
            and (ability == bench.CENTRAL or degree[a] == degree[b])
        )
        (pair,) = self.first(1, fitting)
        for a, b in (pair, pair[::-1]):
            answers = (one[a] > one[b] + 1e-9 for one in (true, exposed, ego))
            yield item(ability, instrument, (a, b), *answers)

    def groups(self) -> Iterator[Item]:
        """Two pairs whose own tie is not remembered.

        Every start of Louvain agrees on them, in truth and in the remembered network alike.
        """
        graphs = (self.true, self.exposed)
        starts = [nx.community.louvain_communities(g, seed=n) for g in graphs for n in range(10)]

        def together(pair: Pair, partition) -> bool:
            return any(set(pair) <= set(group) for group in partition)

        unseen = [
            pair
            for pair in self.third_party
            if pair not in self.known and all(self.exposed[name] for name in pair)
        ]
        apart = [p for p in unseen if not any(together(p, start) for start in starts)]
        within = (p for p in unseen if all(together(p, start) for start in starts))
        ((same, lure),) = self.first(1, self.matched(within, apart))
        for pair in (same, lure):
            answers = (pair == same, pair == same, together(pair, network.communities(self.own)))
            yield item(bench.GROUPS, words.COMMUNITY, self.turned(pair), *answers)


def respondents_of(storage: Storage, seed: int, town: int) -> list[Respondent]:
    """The first two, in a random order, who between them allow the needed blocks. Or none."""
    recipe = Recipe(agents=TOWN_SIZE, communities=3, mixing=0.3, seed=seed, neutral_names=True)
    new_town(storage.root / "towns", name := f"town{seed}", recipe)
    with start_run(f"run{seed}", name, seed=seed, storage=storage.root) as run:
        run.step(SHOCK)
        hub = run.shock("isolate-hub", force=True)["target_agent"]
        run.step(END - SHOCK)
    views = []
    with RunFile.open(storage.folder_of(f"run{seed}")) as file:
        seen = Snapshot(file, plan_at(file, "bench", None, MindFactory()), MindFactory())
        for me in Key(seed, "bench", "", "respondents", 0).shuffled(file.town.roster, ""):
            with suppress(UnfitError):
                views.append(View(seen, me, hub, seed))
    for one, other in combinations(views, 2):
        if (one.blocks | other.blocks).keys() >= NEEDED:
            rest = [block for block in other.blocks if block not in one.blocks]
            both = (one.respondent(town, "a", one.blocks), other.respondent(town, "b", rest))
            return [respondent for respondent in both if respondent.items]
    return []


def reading_check() -> Iterator[Respondent]:
    for letter, morning in zip("ab", planted_mornings(), strict=True):
        me, memories = morning.people[0], tuple(morning.memories)
        items = (
            item(bench.READING, words.INTERACTION_TIE, pair, tied, tied, False)
            for pair in morning.balanced_pairs()
            for tied in [pair in morning.talked]
        )
        items = numbered(items, f"read{letter}")
        yield Respondent(None, me, memories, opening(me, memories), items, is_quick=letter == "a")


def main(target: Path, first_seed: int) -> None:
    respondents = list(reading_check())
    with tempfile.TemporaryDirectory() as scratch:
        storage, town = Storage.at(scratch), 1
        os.environ["NETCOG_ASSETS"] = str(storage.root / "towns")
        for seed in count(first_seed):
            found = respondents_of(storage, seed, town)
            print(f"Seed {seed}: {f'town {town}' if found else 'passed over'}", flush=True)
            respondents += found
            if (town := town + bool(found)) > N_TOWNS:
                break
    frozen = Stimuli(TOWN_SIZE, SHOCK, END, CLOCK.time_at(END), tuple(respondents))
    target.write_bytes(lzma.compress(encode(frozen)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
