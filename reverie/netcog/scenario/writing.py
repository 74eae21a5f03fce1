"""A scenario and its protocol as commented files, which are never written over once edited."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from textwrap import wrap
from typing import Literal

import tomli_w

from netcog.scenario.passages import tidy
from netcog.scenario.reading import Reading
from netcog.scenario.schema import Stakeholder
from netcog.town.sources.generated.characters import Character
from netcog_analysis.base.output import write_text

_SEAL = "# netcog replaces this file only while it is unedited, which it sees from this checksum: "
_GROUPS = """\
The town is made of these groups. Add, remove or rename them freely.
  share: its size against the others' (fractions, per cents or counts)
  description: goes into each member's biography, as in "They rent their homes."
  leaning: from -1 (left) to 1 (right). Without it, each member's is drawn at random
  stake: from -1 (loses most) to 1 (gains most). Running needs at least one
  reason, passage and source: for you alone"""
_CHARACTERS = """\
These come from the graph, and ordinary residents fill up the town. Add, remove or change them.
What the documents do not say of them, such as an age or a trait, is invented.
  job: with none, they get one in the town
  traits: any of extraverted, open, conscientious, agreeable and anxious. They give an MBTI label
  stance: from -1 to 1. With none, they take the stake of the group that they are put in"""
_LEVERS = """\
A lever moves money in the town's economy, so that who gains and who loses is measured. Check a \
model's against their passages, and add your own.
  kind: minimum_wage (an hour), tax (per cent), charge, subsidy or transfer
  on: everyone, businesses, a group, or the name of a person or a business
  per: day, week, month, year or once, for a sum. Each one whom it is on pays it, or is paid it"""

Home = Literal["town", "feeds", "both"]
"""Where the agents live."""

_PROTOCOL = """\
# A what-if protocol, yours to edit: the scenario's town with and without the announcement.

scenario = {scenario}  # gives the town its groups and its trends
{place}mind = "rules"  # an agent-based model, and no language model. Price another with --estimate
replicates = {replicates}
burn_in = "4 hours"  # shared by the arms: from 08:00 to noon on the first day
post_waves = ["44 hours"]  # after that, which makes two days in all
primary_outcome = "mean_mood"  # the control has no policy, and so no stances to compare
instruments = ["news", "{ties}"]  # the second gives the perceived network

[generate]
agents = {agents}
segregation = 0.5  # from 0, where the groups are mixed, to 1, where each lives apart

[town_settings]
opinions = "mind"  # so that the control has moods too
{feeds}{economy}
[wave]
diagnostics = false  # they say why each tie was missed, and take time

[[arm.announced.event]]
at = "day 1 12:00"
announce = {scenario}
to = "all"  # or some groups or people, from whom it then spreads by talk
"""


def is_edited(path: Path) -> bool:
    """Whether a file exists and is not as netcog wrote it, or was never written by netcog."""
    if not path.exists():
        return False
    text = path.read_bytes().decode(errors="replace")
    return text != _sealed(text.rpartition(f"\n{_SEAL}")[0])


def _sealed(text: str) -> str:
    return f"{text}\n{_SEAL}{sha256(text.encode()).hexdigest()[:8]}\n"


def write_protocol(
    path: Path,
    scenario: Path,
    template: str | None,
    *,
    agents: int,
    replicates: int,
    live: Home,
    economy: bool,
) -> None:
    text = (template or _PROTOCOL).format(
        scenario=_keys({"name": scenario.name}).removeprefix("name = "),
        agents=agents,
        replicates=replicates,
        place='town = "crowd"  # they have no map, and meet only online\n' * (live == "feeds"),
        ties="feed_follows" if live == "feeds" else "micro_tie_interaction",
        feeds="feed = true\nforum = true\n" * (live != "town"),
        economy="economy = true  # for the scenario's levers\n" * economy,
    )
    write_text(path, _sealed(text))


def write_scenario(path: Path, reading: Reading) -> None:
    write_text(path, _sealed("\n\n".join(_paragraphs(reading)) + "\n"))


def _paragraphs(reading: Reading) -> Iterator[str]:
    scenario = reading.scenario
    how = (
        f"by {reading.model}. Each passage was found in the documents. The wording, groups, "
        "shares, leanings and stakes are the model's judgement: check them."
        if reading.model
        else "with no model. The provisions were picked by their wording, and the groups are "
        "suggestions with equal shares: check them. The stakes are for you to give."
    )
    opening = f"A netcog scenario, yours to edit. Read from {', '.join(reading.files)} {how}"
    remarks = [note for note in map(tidy, reading.notes) if note not in scenario.notes]
    yield "\n".join(_comment(text) for text in (tidy(opening), *remarks))
    told = _keys({"title": scenario.title, "summary": scenario.summary})
    slant = (
        f"slant = {scenario.slant}  # from -1 for a policy of the left to 1 for one of the right"
    )
    yield f"{_comment('What the town is told, and passes on.')}\n{told}\n{slant}"
    if scenario.graph:
        about = "Its relations are the characters' history, and facts that everyone knows."
        yield f"{_comment(about)}\n{_keys({'graph': scenario.graph})}"
    if scenario.notes:
        about = "What was left out in reading. The report repeats these, so delete any you mend."
        yield f"{_comment(about)}\n{_keys({'notes': scenario.notes})}"
    yield _comment(_GROUPS)
    yield from map(_group, scenario.group)
    if not scenario.group:
        yield _comment('[[group]]\nname = "Tenants"\nshare = 0.4\nstake = 0.5')
    if scenario.character:
        yield _comment(_CHARACTERS)
    yield from map(_character, scenario.character)
    for kind, entries, about in (
        ("lever", scenario.lever, _LEVERS),
        ("provision", scenario.provision, "A language model is shown the first few of these."),
        ("trend", scenario.trend, "Everyone in the town remembers these from the start."),
    ):
        if entries:
            yield _comment(about)
        yield from (
            f"[[{kind}]]\n{_keys(entry.model_dump(exclude_none=True))}" for entry in entries
        )


def _group(group: Stakeholder) -> str:
    """Format a group as TOML. An unknown value becomes a commented-out key to fill in."""
    lines = (
        f"# {key} = " if value is None else _keys({key: value})
        for key, value in group.model_dump().items()
        if value != "" or key == "description"
    )
    return "\n".join(("[[group]]", *lines))


def _character(character: Character) -> str:
    stance = "\n# stance = " * (character.stance is None)
    return f"[[character]]\n{_keys(character.model_dump(exclude_none=True))}{stance}"


def _keys(values: Mapping[str, object]) -> str:
    return tomli_w.dumps(values).rstrip("\n")


def _comment(text: str) -> str:
    return "\n".join(f"# {part}" for line in text.split("\n") for part in wrap(line, 98))
