"""From the user's files, and the stakes that they give, to a scenario."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from netcog.minds.templates import shorten
from netcog.scenario import plain
from netcog.scenario.documents import read_document
from netcog.scenario.passages import MOST_CHARACTERS, Document, tidy
from netcog.scenario.recordings import Transcribe
from netcog.scenario.schema import (
    LONGEST_NOTE,
    MOST_NOTES,
    MOST_PROVISIONS,
    Scenario,
    Stakeholder,
    Trend,
)
from netcog.scenario.tables import TrendTable, read_tables
from netcog.scenario.trends import trends_in
from netcog.town.sources.generated.recipe import MOST_BACKGROUND, MOST_GROUPS
from netcog.town.text.relations import fold
from netcog_analysis.base.errors import NetcogError, did_you_mean

_EXAMPLE = Path(__file__).with_name("example")
EXAMPLE_FILES = (_EXAMPLE / "town-centre-charge.pdf", _EXAMPLE / "trends.csv")
DOSSIER = Path(__file__).with_name("dossier")
DOSSIER_FILES = tuple(DOSSIER / name for name in ("report.md", "minutes.txt", "hearing.vtt"))
DOSSIER_STAKES = ("workers=-0.6", "farmers=-0.8", "shopkeepers=-0.2", "Harrow Dairy=-1")
"""These are as invented as the rest."""
_MOST_FILES = 20
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class Reading:
    scenario: Scenario
    files: list[str]
    model: str | None
    notes: list[str]
    """What was left out."""

    def with_stakes(self, stakes: Mapping[str, float]) -> "Reading":
        """Return the reading with these stakes. A new group is added with an average share."""
        groups = {plain.group_key(group.name): group for group in self.scenario.group}
        names, notes = [group.name for group in groups.values()], list(self.notes)
        share = sum(group.share for group in groups.values()) / len(groups) if groups else 1
        characters = {fold(one.name): one for one in self.scenario.character}
        for name, stake in stakes.items():
            if character := characters.get(fold(name)):
                characters[fold(name)] = character.model_copy(update={"stance": stake})
                continue
            people = (one.name for one in characters.values() if one.kind == "person")
            if meant := [one for one in people if fold(name) in fold(one).split()]:
                raise NetcogError(
                    f"Give --stake a character's whole name: {' or '.join(meant[:5])}."
                )
            if (key := plain.group_key(name)) not in groups:
                notes.append(f"'{name}' is a new group.{did_you_mean(name, names)}")
                groups[key] = Stakeholder(name=name, share=round(share, 1))
            groups[key] = groups[key].model_copy(update={"stake": stake, "reason": "From --stake."})
        if len(groups) > MOST_GROUPS:
            raise NetcogError(
                f"That makes {len(groups)} groups, with {', '.join(names)}, and the limit is "
                f"{MOST_GROUPS}. Leave out --stake, and edit the groups in the scenario's file."
            )
        scenario = self.scenario.model_copy(
            update={"group": list(groups.values()), "character": list(characters.values())}
        )
        return replace(self, scenario=scenario, notes=notes)


@dataclass(frozen=True)
class Material:
    documents: list[Document]
    tables: list[TrendTable]

    @property
    def trends(self) -> list[Trend]:
        return [trend for table in self.tables for trend in trends_in(table)][:MOST_BACKGROUND]

    def read_plainly(self) -> Reading:
        tabled = [group for table in self.tables for group in table.groups]
        return self.reading(plain.read_plainly(self.documents, tabled), None)

    def reading(self, scenario: Scenario, model: str | None) -> Reading:
        """What was found in the documents, with the trends, and cut to a scenario's limits."""
        notes = [note for document in self.documents for note in document.notes]
        notes += [note for table in self.tables for note in table.notes]
        for kind, found, most in (
            ("provisions", len(scenario.provision), MOST_PROVISIONS),
            ("trends", sum(len(table.series) for table in self.tables), MOST_BACKGROUND),
        ):
            notes += [f"Only the first {most} of {found:,} {kind} are kept."] * (found > most)
        kept = {
            "provision": scenario.provision[:MOST_PROVISIONS],
            "trend": self.trends,
            "notes": [shorten(tidy(note), LONGEST_NOTE) for note in notes[:MOST_NOTES]],
        }
        paths = [one.path for one in self.documents] + [one.path for one in self.tables]
        files = [path.name for path in dict.fromkeys(paths)]
        return Reading(scenario.model_copy(update=kept), files, model, notes)


def is_table(path: Path) -> bool:
    return path.suffix.casefold() in _TABLES


def read_material(paths: Sequence[Path], transcribe: Transcribe | None = None) -> Material:
    paths = list(dict.fromkeys(paths))
    if len(paths) > _MOST_FILES:
        raise NetcogError(f"That is {len(paths)} files. Give up to {_MOST_FILES}.")
    documents: list[Document] = []
    for path in (path for path in paths if not is_table(path)):
        documents.append(read_document(path, transcribe))
        if sum(len(one.text) for each in documents for one in each.passages) > MOST_CHARACTERS:
            raise NetcogError(
                f"With {path}, the documents have more than {MOST_CHARACTERS:,} characters, the "
                "limit. Give only those that state the policy."
            )
    return Material(
        documents, [one for path in filter(is_table, paths) for one in read_tables(path)]
    )
