"""What a scenario file may say. docs/reference/scenarios.md describes each key."""

from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from netcog.town.policy import Lever, LeverKind, Period, Policy
from netcog.town.sources.generated.characters import MOST_CHARACTERS, Character, Characters
from netcog.town.sources.generated.recipe import (
    MOST_BACKGROUND,
    MOST_GROUPS,
    Group,
    Signed,
    one_line,
)
from netcog.town.sources.graph_file import read_graph
from netcog.town.sources.problems import SourceError
from netcog.town.sources.toml_files import AS_A_KEY, TomlTable, read_toml, refuse_repeats
from netcog_analysis.base.errors import NetcogError

USUAL_AGENTS = 100
MOST_PROVISIONS, MOST_LEVERS = 200, 50
MOST_NOTES, LONGEST_NOTE = 100, 600
LONGEST_TITLE = 120
LONGEST_TEXT = 400
"""The longest text that agents are told: a summary, a provision or a trend."""

_Text = Annotated[str, one_line(1, LONGEST_TEXT)]


class Provision(TomlTable):
    text: _Text
    passage: str = ""
    source: str = ""
    """The file, and the page or line."""


class QuotedLever(TomlTable):
    kind: Annotated[LeverKind, AS_A_KEY]
    amount: Annotated[float, Field(gt=0)]
    on: str = ""
    per: Annotated[Period | None, AS_A_KEY] = None
    passage: str = ""
    source: str = ""

    def as_lever(self) -> Lever:
        return Lever(self.kind, self.amount, self.on, self.per)

    @model_validator(mode="after")
    def _can_be_applied(self) -> Self:
        try:
            self.as_lever()
        except NetcogError as error:
            raise SourceError(str(error).removesuffix(".")) from None
        return self

    def replaces(self, other: "QuotedLever") -> bool:
        is_alike = (self.kind, self.on.casefold()) == (other.kind, other.on.casefold())
        return is_alike and "once" not in (self.per, other.per)


class Trend(TomlTable):
    text: _Text
    source: str = ""


class Stakeholder(Group):
    stake: Signed | None = None
    reason: str = ""
    passage: str = ""
    source: str = ""


class Scenario(TomlTable):
    title: Annotated[str, one_line(1, LONGEST_TITLE)]
    summary: Annotated[str, one_line(0, LONGEST_TEXT)] = ""
    slant: Signed = 0.0
    notes: list[Annotated[str, one_line(1, LONGEST_NOTE)]] = Field(
        default=[], max_length=MOST_NOTES
    )
    """What was left out in reading the documents. Reports repeat them."""
    graph: str = ""
    """A graph.json, from the scenario's folder."""
    character: list[Character] = Field(default=[], max_length=MOST_CHARACTERS)
    group: list[Stakeholder] = Field(default=[], max_length=MOST_GROUPS)
    provision: list[Provision] = Field(default=[], max_length=MOST_PROVISIONS)
    lever: list[QuotedLever] = Field(default=[], max_length=MOST_LEVERS)
    trend: list[Trend] = Field(default=[], max_length=MOST_BACKGROUND)

    @model_validator(mode="after")
    def _has_no_repeats(self) -> Self:
        refuse_repeats([group.name for group in self.group], "group")
        refuse_repeats([one.name for one in self.character], "character")
        for one, other in combinations(self.lever, 2):
            if other.replaces(one):
                raise SourceError(
                    f"two levers are a {one.kind} on '{one.on or 'everyone'}', and the second "
                    "would replace the first. Make them one"
                )
        return self

    @property
    def policy(self) -> Policy:
        stakes = {group.name: group.stake for group in self.group if group.stake is not None}
        stakes |= {one.name: one.stance for one in self.character if one.stance is not None}
        provisions = tuple(provision.text for provision in self.provision)
        levers = tuple(one.as_lever() for one in self.lever)
        return Policy(self.title, self.summary, provisions, stakes, self.slant, levers)

    @property
    def says_who_gains(self) -> bool:
        return bool(self.policy.stakes or self.lever)

    @property
    def town_keys(self) -> dict[str, Any]:
        """Its part of a generated town's recipe."""
        keys = set(Group.model_fields)
        return {
            "groups": [group.model_dump(include=keys, exclude_none=True) for group in self.group],
            "background": [trend.text for trend in self.trend],
        }

    def characters(self, path: Path) -> Characters:
        """`path` is the scenario's own file."""
        graph = read_graph(path.parent / Path(self.graph).expanduser()) if self.graph else None
        return Characters(self.character, graph)


def read_scenario(path: Path, *, needs_stakes: bool = True) -> Scenario:
    if path.suffix.casefold() != ".toml":
        raise NetcogError(
            f"{path} is not a scenario, which is a .toml file. 'netcog scenario' makes one from "
            "documents."
        )
    scenario = read_toml(path, Scenario)
    if needs_stakes and not scenario.says_who_gains:
        raise NetcogError(
            f"{path} does not say who gains or loses. Give at least one [[group]] there a stake, "
            "from -1 (loses most) to 1 (gains most), as in: stake = -0.5"
        )
    return scenario
