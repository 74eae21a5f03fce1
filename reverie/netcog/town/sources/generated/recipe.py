"""What can be chosen about a generated town.

docs/reference/generated-towns.md describes each key.
"""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from netcog.core.chance import Key
from netcog.town.sources.problems import SourceError
from netcog.town.sources.toml_files import MAX_PEOPLE, Name, TomlTable, refuse_repeats

USUAL_COMMUNITY_SIZE = 25
MOST_GROUPS = 12
MOST_BACKGROUND = 12
LONGEST_DESCRIPTION = 300
_SMALLEST_COMMUNITY = 4

_Share = Annotated[float, Field(ge=0, le=1)]
Signed = Annotated[float, Field(ge=-1, le=1, strict=True)]


def one_line(fewest: int, most: int) -> AfterValidator:
    """Return a validator that tidies text to one line and checks its length."""

    def tidied(text: str) -> str:
        text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
        if not fewest <= len(text) <= most:
            raise SourceError(f"this has {len(text):,} characters. Write {fewest} to {most}")
        return text

    return AfterValidator(tidied)


class Group(TomlTable):
    name: Name
    share: float = Field(gt=0, le=1e12, strict=True)
    """Relative to the other groups' shares, so fractions, percentages and counts all work."""
    description: Annotated[str, one_line(0, LONGEST_DESCRIPTION)] = ""
    leaning: Signed | None = None


class Recipe(TomlTable):
    agents: int = Field(ge=1, le=MAX_PEOPLE, strict=True)
    communities: int | None = Field(default=None, ge=1, strict=True)
    mixing: _Share | None = None
    """The share of people who work in another community than they live in."""
    brokers: int = Field(default=0, ge=0, strict=True)
    """How many people divide their day between two communities."""
    seed: int = Field(default=0, ge=0, lt=2**63, strict=True)
    neutral_names: bool = False
    extraverted: _Share = 0.5
    open: _Share = 0.5
    conscientious: _Share = 0.5
    agreeable: _Share = 0.5
    anxious: _Share = 0.5
    groups: list[Group] = Field(default=[], max_length=MOST_GROUPS)
    segregation: _Share = 0.5
    """The share of people who live in their own group's part of the town."""
    leaning_spread: _Share = 0.4
    """How far someone's leaning may be from their group's."""
    background: list[Annotated[str, one_line(1, 1000)]] = Field(
        default=[], max_length=MOST_BACKGROUND
    )
    """What everyone remembers from the start."""

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        most = max(self.agents // _SMALLEST_COMMUNITY, 1)
        if self.n_communities > most:
            raise SourceError(
                f"a community needs {_SMALLEST_COMMUNITY} people, so {self.agents} agents make at "
                f"most {most}. Ask for fewer communities, or more agents"
            )
        if self.n_communities == 1 and (self.brokers or self.mixing):
            raise SourceError("mixing and brokers join communities. Ask for 2 communities or more")
        if self.brokers + self.n_commuters > self.agents:
            raise SourceError(
                f"{self.n_commuters} of the {self.agents} agents commute, which leaves too few "
                f"for {self.brokers} brokers. Ask for fewer brokers, or less mixing"
            )
        if len(self.groups) > self.agents:
            raise SourceError(f"{len(self.groups)} groups need as many agents. Ask for more")
        refuse_repeats([group.name for group in self.groups], "group")
        return self

    @property
    def n_communities(self) -> int:
        return self.communities or max(round(self.agents / USUAL_COMMUNITY_SIZE), 1)

    @property
    def n_commuters(self) -> int:
        usual = 0.1 if self.n_communities > 1 else 0
        return self.count_of(usual if self.mixing is None else self.mixing)

    def count_of(self, share: float) -> int:
        """Convert a share to a number of agents. A share above zero gives at least one."""
        return max(round(share * self.agents), share > 0)

    def key(self, purpose: str, number: int = 0) -> Key:
        """Return a random key that ignores the options, so changing one keeps other draws."""
        return Key(self.seed, "generated town", "", purpose, number)
