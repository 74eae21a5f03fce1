"""From an act's arguments to the act, whether they come from a command, a protocol or Python.

The arguments are the act's fields. A few built-in acts store other things than users give, and
have a function here whose parameters are the arguments.
"""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cache
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError, create_model

from netcog.acts.value_types import Texts, Whole
from netcog.core import clock, registry
from netcog.core.system import Ranking
from netcog.engine import acts
from netcog.engine.acts import Act, People, Person, Place
from netcog.engine.stories import check_label
from netcog.scenario.schema import Scenario, read_scenario
from netcog.town.map.addresses import rooms_named
from netcog.town.map.tiles import building_of
from netcog.town.moments import read_moment
from netcog.town.policy import Policy
from netcog.town.sources.toml_files import TomlTable, problems_in
from netcog.town.text.names import people_named, resolve_name
from netcog.town.text.relations import fold
from netcog.town.town import Town
from netcog_analysis.base.errors import NetcogError, did_you_mean

LONGEST_NEWS = 400
USUAL_MINUTES = 120
_LONGEST_OCCASION = 80
_MOST_MINUTES = 12 * 60


def as_typed(value: object) -> object:
    """TOML has dates and times of its own, which people write without quotes."""
    return str(value) if isinstance(value, date | time | Path) else value


_Text = Annotated[str, BeforeValidator(as_typed)]
_GIVEN_AS: dict[object, object] = {
    **dict.fromkeys((Person, Place, Ranking), str),
    **{People: Texts, datetime: _Text, Path: _Text, int: Whole},
}


@dataclass(frozen=True)
class Syntax:
    kind: str
    parameters: Mapping[str, Parameter]
    subject: str | None
    """In a protocol's event, this argument is the value of the key that is named for the act."""
    table: type[TomlTable]
    """Checks the arguments as they are given, with no town at hand."""

    @property
    def in_order(self) -> list[Parameter]:
        """The parameters that are given by position, with no flag."""
        return [
            one
            for one in self.parameters.values()
            if one.kind != one.KEYWORD_ONLY
            and (one.default is one.empty or one.annotation == People)
        ]

    @property
    def usage(self) -> str:
        def shown(one: Parameter) -> str:
            value = one.name.upper() + "..." * (one.annotation == People)
            flag = f"--{one.name.replace('_', '-')}{f' {value}' * (one.annotation is not bool)}"
            text = value if one in self.in_order else flag
            return text if one.default is one.empty else f"[{text}]"

        return " ".join([self.kind, *map(shown, self.parameters.values())])


def syntax_of(kind: str) -> Syntax:
    return _syntax_of(registry.find("act", kind).target)


@cache
def _syntax_of(cls: Any) -> Syntax:
    maker = _MAKERS.get(cls)
    listed = [*signature(maker or cls, eval_str=True).parameters.values()][bool(maker) :]
    fields: dict[str, Any] = {
        one.name: (
            _GIVEN_AS.get(one.annotation, one.annotation),
            ... if one.default is one.empty else None,
        )
        for one in listed
    }
    subject = _SUBJECTS.get(cls) or next(iter(fields), None)
    table = create_model(cls.kind, __base__=TomlTable, **fields)
    return Syntax(cls.kind, {one.name: one for one in listed}, subject, table)


class ActReader:
    """Makes acts from their arguments. It needs no run, so a protocol can be checked first."""

    def __init__(self, town: Town, now: datetime) -> None:
        self.town, self.now = town, now

    def person(self, typed: str) -> str:
        return resolve_name(typed, self.town.roster)

    def people(self, typed: Sequence[str]) -> tuple[str, ...]:
        return people_named(self.town, typed)

    def scenario(self, path: Path) -> Scenario:
        return read_scenario(path.expanduser())

    def act(self, kind: str, given: Mapping[str, object]) -> Act:
        extension, syntax = registry.find("act", kind), syntax_of(kind)
        try:
            checked = syntax.table.model_validate(given)
        except ValidationError as error:
            problem = ": ".join(filter(None, problems_in(error, given)[0]))
            raise NetcogError(f"{kind}, {problem}. Write: {syntax.usage}") from None
        readers: dict[object, Callable[[Any], object]] = {
            Person: self.person,
            People: self.people,
            Place: lambda typed: rooms_named(self.town.map, typed),
            datetime: lambda typed: read_moment(typed, self.town.start, self.now),
            Path: Path,
            Ranking: lambda typed: registry.find("ranking", typed).name,
        }
        values = {name: value for name, value in checked if name in given}
        for name, value in values.items():
            if read := readers.get(syntax.parameters[name].annotation):
                values[name] = read(value)
        with extension.running(NetcogError):
            maker = _MAKERS.get(extension.target)
            made: Act = maker(self, **values) if maker else extension.target(**values)
        return made

    def from_words(self, words: Sequence[str]) -> Act:
        return self.act(*kind_and_arguments(words, self.town))


def kind_and_arguments(words: Sequence[str], town: Town) -> tuple[str, dict[str, Any]]:
    """Parse a typed act: its kind, its required arguments in order, and any argument by flag.

    An argument of several people takes the words that the others leave, or `--all`.
    """
    if not words:
        raise NetcogError(f"Say which act: {', '.join(registry.of_kind('act'))}.")
    syntax = syntax_of(words[0].casefold().replace("-", "_"))
    several = next((one.name for one in syntax.in_order if one.annotation == People), None)
    given: dict[str, Any] = {}
    loose, rest = [], iter(words[1:])
    usage = f"Write: {syntax.usage}, with quotes around anything of several words."
    for word in rest:
        flag, has_value, value = word.partition("=")
        name = flag.removeprefix("--").replace("-", "_")
        if not word.startswith("--"):
            loose.append(word)
        elif several and word == "--all":
            given[several] = list(town.roster)
        elif name not in syntax.parameters:
            hint = did_you_mean(name, syntax.parameters)
            raise NetcogError(f"{syntax.kind} takes no {flag}.{hint} {usage}")
        elif syntax.parameters[name].annotation is bool and not has_value:
            given[name] = True
        elif (typed := value if has_value else next(rest, None)) is None:
            raise NetcogError(f"{flag} lacks its value. {usage}")
        elif syntax.parameters[name].annotation == People:
            given.setdefault(name, []).append(typed)
        else:
            given[name] = typed
    left = [one.name for one in syntax.in_order if one.name not in given]
    for name in left:
        count = len(loose) - len(left[left.index(name) + 1 :]) if name == several else 1
        if taken := loose[: max(count, 0)]:
            given[name], loose = (taken if name == several else taken[0]), loose[count:]
    needed = (one.name for one in syntax.parameters.values() if one.default is one.empty)
    if loose or not given.keys() >= set(needed):
        raise NetcogError(usage)
    try:
        # Words that lack their quotes end up here, among the people.
        if several in given and len(given[several]) > 1:
            people_named(town, given[several])
    except NetcogError as error:
        raise NetcogError(f"{error} {usage}") from None
    return syntax.kind, given


def words_in(line: str) -> list[str]:
    """Split a line into words. Only double quotes group them, since names hold apostrophes."""
    reader = shlex.shlex(line.replace("\u201c", '"').replace("\u201d", '"'), posix=True)
    reader.whitespace_split, reader.quotes, reader.commenters, reader.escape = True, '"', "", ""
    try:
        return list(reader)
    except ValueError:
        raise NetcogError(f"A quote is not closed in: {line}") from None


def _isolation(reader: ActReader, name: Person, *, initiate_only: bool = False) -> Act:
    return acts.Isolate(name, initiate_only)


def _telling(reader: ActReader, to: People, text: str, *, label: str = "") -> Act:
    """Without a label, the news gets one when it is told."""
    return acts.Tell(_checked_label(label), _checked_text(text, "news", LONGEST_NEWS), to)


def _gathering(
    reader: ActReader,
    host: Person,
    what: str,
    *,
    place: Place,
    time: datetime,
    minutes: int = USUAL_MINUTES,
    label: str = "",
) -> Act:
    """In a building of several rooms, the gathering is held in the largest."""
    if time <= reader.now:
        raise NetcogError(
            f"{time:%A %H:%M} is not after the town's time, {reader.now}. Give a later one."
        )
    if not 1 <= minutes <= _MOST_MINUTES:
        raise NetcogError(f"A gathering lasts from 1 to {_MOST_MINUTES} minutes, not {minutes}.")
    room = max(place, key=lambda room: len(reader.town.map.tiles_of[room]))
    what = _checked_text(what, "gathering's description", _LONGEST_OCCASION).rstrip(".")
    return acts.Gather(_checked_label(label), host, what, room, time, time + clock.minutes(minutes))


def _announcement(reader: ActReader, scenario: Path, to: People = ()) -> Act:
    read, town = reader.scenario(scenario), reader.town
    return acts.Announce(fitted_policy(town, read.policy), to or town.roster, tuple(read.notes))


def fitted_policy(town: Town, policy: Policy) -> Policy:
    """The policy with only the stakes of this town's groups and people, as it spells them."""
    groups = {fold(one.persona.group): one.persona.group for one in town.residents}
    groups |= {fold(name): name for name in town.roster}
    stakes = {
        groups[fold(name)]: float(stake)
        for name, stake in policy.stakes.items()
        if fold(name) in groups
    }
    if policy.stakes and not stakes:
        raise NetcogError(
            f"Nobody in this town is in the policy's groups ({', '.join(policy.stakes)}), so "
            "nobody would gain or lose. Give the cast a 'group', or use the scenario's town."
        )
    return replace(policy, stakes=stakes, slant=float(policy.slant))


def _closure(reader: ActReader, place: Place) -> Act:
    if homes := [room for room in place if reader.town.map.places[room].residential]:
        raise NetcogError(
            f"{building_of(homes[0])} is a home, and home is where people go when a place is "
            "closed. Close a public place."
        )
    return acts.Close(place)


def _reopening(reader: ActReader, place: Place) -> Act:
    return acts.Reopen(place)


_MAKERS: dict[type, Callable[..., Act]] = {
    acts.Isolate: _isolation,
    acts.Release: lambda reader: acts.Release(),
    acts.Tell: _telling,
    acts.Gather: _gathering,
    acts.Announce: _announcement,
    acts.Close: _closure,
    acts.Reopen: _reopening,
}
_SUBJECTS: dict[type, str] = {acts.Tell: "text", acts.Gather: "what"}
"""Where it is not the first argument."""


def _checked_text(text: str, what: str, longest: int) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    if not (any(map(str.isalnum, text)) and len(text) <= longest):
        raise NetcogError(f"Write the {what} in words, of up to {longest} characters.")
    return text


def _checked_label(label: str) -> str:
    label = label.strip().casefold()
    if label:
        check_label(label)
    return label
