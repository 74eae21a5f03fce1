"""Checking all the files of a town at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from netcog.town.map.tiles import building_of
from netcog.town.sources import bases
from netcog.town.sources.folder import TownFolder, stray_files
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.text.names import identified_in
from netcog.town.text.relations import BackgroundTie, others_in, stated_ties
from netcog.town.text.tie_cues import STRONG_LABELS, cues
from netcog.town.town import Town
from netcog_analysis.base.errors import NetcogError, did_you_mean

_STRAY = (
    "this is not read. If it should be, name it map.tmx or map.tmj, "
    "or cast, history or ties with .csv or .xlsx"
)


@dataclass(frozen=True)
class BaseSummary:
    name: str
    people: int
    statements: int
    ties: int
    review: list[BackgroundTie]


@dataclass
class Check:
    folder: Path
    is_in_assets: bool
    findings: Findings = field(default_factory=Findings)
    buildings: int = 0
    rooms: int = 0
    bases: list[BaseSummary] = field(default_factory=list)


def check_town(target: str, assets: Sequence[Path]) -> Check:
    """Check one base by name, or all the bases of a town folder given by name or path."""
    folder, only = _located(target, assets)
    check = Check(folder, is_in_assets=folder.parent in (*assets, bases.BUNDLED_TOWNS))
    assets, findings = assets if check.is_in_assets else [folder.parent], check.findings
    defined = _defined(folder, assets, findings)
    if check.is_in_assets and not findings.mistakes:
        for name in defined:
            with findings.at(folder):
                bases.find_base(name, assets)  # another town may have a base of this name
    # Without a readable base, the files that would be read by default are still checked.
    defined = defined or {folder.name: (folder, bases.Base())}
    source = bases.open_town(folder.name, assets, findings)
    if (
        not (folder / bases.BASES_FILE).exists()
        and not (bases.BUNDLED_TOWNS / folder.name).is_dir()
    ):
        for path in stray_files(folder):  # a base may name files of its own
            findings.note(path, "", _STRAY)
    if source.map:
        check.rooms = len(source.map.places)
        check.buildings = len(set(map(building_of, source.map.places)))
    for name, (definer, base) in defined.items():
        if only in (None, name):
            town = bases.assemble(name, base, definer, source, assets, findings)
            check.bases += [_summary(town, source, findings)] if town else []
    findings.mistakes, findings.notes = (
        list(dict.fromkeys(found)) for found in (findings.mistakes, findings.notes)
    )
    return check


def _located(target: str, assets: Sequence[Path]) -> tuple[Path, str | None]:
    """The town's folder, and the one base that was asked for, if any."""
    folders = bases.town_folders(assets)
    known: list[str] = []
    for folder in folders:
        if folder.name == target:
            return folder, None
    for folder in folders:
        with Findings().at(folder):  # another town's mistake is not this one's
            if target in (defined := bases.bases_in(folder, assets)):
                return folder, target
            known += defined
    path = Path(target).expanduser().resolve()
    if target and path.exists():
        return (path if path.is_dir() else path.parent), None
    known += [folder.name for folder in folders]
    raise NetcogError(
        f"There is no base, town or folder '{target}'.{did_you_mean(target, known)} "
        f"Give a folder's path, or put the town in {assets[-1] if assets else 'the assets folder'}."
    )


def _defined(
    folder: Path, assets: Sequence[Path], findings: Findings
) -> dict[str, tuple[Path, bases.Base]]:
    """Each base of the town, with the folder that defines it."""
    defined: dict[str, tuple[Path, bases.Base]] = {}
    for root in (*assets, bases.BUNDLED_TOWNS):
        layer = root / folder.name
        with findings.at(layer / bases.BASES_FILE):
            for name, base in bases.bases_in(layer, assets).items():
                defined.setdefault(name, (layer, base))
    if not (defined or findings.mistakes):
        try:
            bases.checked_base_name(folder.name)
        except SourceError as error:
            findings.add(folder, "", f"the folder names the base, so rename it: {error}")
    return defined


def _summary(town: Town, source: TownFolder, findings: Findings) -> BaseSummary:
    assert source.cast is not None
    everyone = tuple(source.cast.names)
    for statement in town.history:
        text, owner = statement.text, statement.owner
        if not others_in(statement, everyone) and cues(text, everyone) & STRONG_LABELS:
            meant = [name for name in identified_in(text, everyone) if name != owner]
            hint = f". If it means {meant[0]}, write the name in full" if meant else ""
            problem = f"'{text[:100]}' names nobody else in the cast, so it makes no tie{hint}"
            findings.note(source.path / statement.source, f"history of {owner}", problem)
    # People with a faulty entry are not residents, but their ties are still checked.
    people = everyone if findings.mistakes else town.roster
    ties = stated_ties(people, town.history)
    review = [tie for tie in ties if tie.needs_review]
    tied = sum(tie.tie_background for tie in ties)
    return BaseSummary(town.name, len(people), len(town.history), tied, review)
