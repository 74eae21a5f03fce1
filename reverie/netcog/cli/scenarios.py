"""The steps of `netcog scenario`: draft the scenario, show it, write its protocol and run that."""

import re
import shlex
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netcog.cli import experimenting
from netcog.cli.casts import CastRequest, with_cast
from netcog.cli.documents import Reader
from netcog.cli.options import default_storage
from netcog.cli.terminal import progress_bar, say, say_table, warn
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols.reading import read_source
from netcog.minds.settings import Choices
from netcog.scenario import by_model, casting, levers, writing
from netcog.scenario.graph.plain import extract_plainly
from netcog.scenario.reading import Material, Reading, is_table
from netcog.scenario.schema import USUAL_AGENTS, read_scenario
from netcog.store.storage import check_name
from netcog.town.policy import stake_in_words
from netcog.town.sources.graph_file import read_graph
from netcog.town.sources.toml_files import checked_name
from netcog_analysis.base.errors import NetcogError

_USUAL_REPLICATES = 6
_ENDING = ".scenario"


@dataclass(frozen=True)
class Project:
    name: str
    """Of the experiment."""
    scenario: Path

    @classmethod
    def of_documents(cls, paths: Sequence[Path], name: str | None, folder: Path) -> "Project":
        first = next((path for path in paths if not is_table(path)), None)
        if first is None:
            raise NetcogError("Tables give only trends. Add the policy, as a .pdf, .txt or .md.")
        name = _checked_name(name, first.stem)
        return cls(name, folder.expanduser() / f"{name}{_ENDING}.toml")

    @classmethod
    def of_scenario(cls, path: Path, name: str | None) -> "Project":
        return cls(_checked_name(name, path.stem.removesuffix(_ENDING)), path)

    @property
    def protocol(self) -> Path:
        return self.scenario.with_name(f"{self.scenario.stem.removesuffix(_ENDING)}.protocol.toml")

    @property
    def graph_folder(self) -> Path:
        return self.scenario.with_name(f"{self.scenario.stem.removesuffix(_ENDING)}.graph")


def _checked_name(given: str | None, stem: str) -> str:
    return check_name(given or "-".join(re.findall(r"\w+", stem[:40])) or "policy", "scenario")


def draft(
    project: Project,
    paths: Sequence[Path],
    typed: Sequence[str],
    reader: Reader,
    cast: CastRequest | None,
    *,
    has_levers: bool,
) -> None:
    stakes = dict(map(_stake, typed))
    _refuse_if_edited(project)  # Before anything is paid for.
    with reader.spending():
        material = reader.material(paths)
        reading = _read(material, reader)
        if has_levers:
            with reader.mind() as mind:
                reading = levers.with_levers(reading, mind, reader.settings)
        reading = with_cast(reading, material, reader, cast) if cast else reading
    if cast and cast.renaming:
        stakes = {cast.renaming.text(name): stake for name, stake in stakes.items()}
    reading = reading.with_stakes(stakes)
    _refuse_if_edited(project)
    writing.write_scenario(project.scenario, reading)
    say(f"Read {', '.join(map(str, paths))}")
    for note in reading.notes:
        warn(f"Note: {note}")
    say(f"Wrote {project.scenario}")


def _refuse_if_edited(project: Project) -> None:
    if writing.is_edited(project.scenario):
        raise NetcogError(
            f"{project.scenario} has been edited, and is left as it is. To run it: "
            f"{_to_run(project)}\nTo read the documents afresh, give another --name, or delete it."
        )


def _stake(typed: str) -> tuple[str, float]:
    group, _, value = typed.rpartition("=")
    try:
        stake = float(value.replace(",", ".").replace("\u2212", "-"))
        if -1 <= stake <= 1:
            return checked_name(group), stake
    except ValueError:
        pass
    raise NetcogError(
        f"Cannot read --stake {typed}. Give a group and a number from -1 (loses most) to 1 (gains "
        'most), as in --stake "bus passengers=0.8".'
    )


def _read(material: Material, reader: Reader) -> Reading:
    if not reader.has_model:
        return material.read_plainly()
    with by_model.reply_book(default_storage()) as book, progress_bar("Reading") as show:
        return by_model.read_by_model(material, reader.factory, book, show)


def estimate(
    paths: Sequence[Path], reader: Reader, cast: CastRequest | None, *, has_levers: bool
) -> None:
    has_model, material = reader.has_model, reader.material(paths, may_pay=False)
    if not has_model:
        say("With no --mind, reading costs nothing. Nothing was changed.")
        return
    with reader.recorded() as book:
        questions = by_model.unanswered(material, reader.settings, book)
    if has_levers:  # The plain reader's provisions stand in for the model's.
        questions += levers.questions_on(material.read_plainly().scenario, reader.settings)
    if cast is None:
        reader.estimate(questions)
        return
    questions += [] if cast.ready else reader.graph_questions(material, cast.out)
    graph = read_graph(cast.ready) if cast.ready else extract_plainly(material.documents).graph
    nodes, scenario = casting.nodes_to_cast(graph, cast.most), material.read_plainly().scenario
    questions += casting.questions_on(nodes, graph, scenario, reader.settings)
    reader.estimate(questions, "The characters are counted before the model has found them.")


def show(project: Project) -> None:
    scenario = read_scenario(project.scenario, needs_stakes=False)
    counts = f"Provisions: {len(scenario.provision)}. Trends: {len(scenario.trend)}."
    counts += f" Characters: {len(scenario.character)}." * bool(scenario.character)
    counts += f" Levers: {len(scenario.lever)}." * bool(scenario.lever)
    say(f"\n{scenario.title}\n{scenario.summary}\n{counts}\n")
    total = sum(group.share for group in scenario.group)
    rows = [
        (
            group.name,
            f"{group.share / total:.0%}",
            "not given"
            if group.stake is None
            else f"{group.stake:+} ({stake_in_words(group.stake)})",
        )
        for group in scenario.group
    ]
    say_table([("group", "share", "stake"), *rows] if rows else [["It has no groups yet."]])
    say()


def plan(
    project: Project, given: Mapping[str, Any], usual: Mapping[str, Any], template: str | None
) -> None:
    """Write the protocol. An existing one is changed only by a flag, and only if unedited."""
    given = {key: value for key, value in given.items() if value}
    has_levers = bool(read_scenario(project.scenario, needs_stakes=False).lever)
    if project.protocol.exists() and not given:
        is_ours = not writing.is_edited(project.protocol)
        if not (has_levers and is_ours) or "\neconomy = " in project.protocol.read_text("utf-8"):
            return
    if writing.is_edited(project.protocol):
        raise NetcogError(
            f"{project.protocol} has been edited, and is left as it is. Make the change there, "
            "and leave out --agents, --replicates and --live."
        )
    shape = {"agents": USUAL_AGENTS, "replicates": _USUAL_REPLICATES, "live": "town", **usual}
    if project.protocol.exists():
        saved = tomllib.loads(project.protocol.read_text(encoding="utf-8"))
        if "announced" not in saved["arm"] and template is None:
            raise NetcogError(f"{project.protocol} is the dossier's. Edit it, or give --dossier.")
        live = (
            "feeds" if "town" in saved else "both" if "feed" in saved["town_settings"] else "town"
        )
        shape = {
            "agents": saved["generate"]["agents"],
            "replicates": saved["replicates"],
            "live": live,
        }
    writing.write_protocol(
        project.protocol, project.scenario, template, **{**shape, **given}, economy=has_levers
    )
    say(f"Wrote {project.protocol}")


def say_what_next(project: Project) -> None:
    has_stakes = read_scenario(project.scenario, needs_stakes=False).says_who_gains
    step = "Check" if has_stakes else "Give the groups their stakes, with --stake or in"
    say(f"{step} {project.scenario}, and then: {_to_run(project)}")


def _to_run(project: Project) -> str:
    return f"netcog scenario {shlex.quote(str(project.scenario))} --run"


def run(project: Project, jobs: int | None) -> None:
    """Run the protocol with its own mind, and never with the model that read the documents."""
    if not read_scenario(project.scenario, needs_stakes=False).says_who_gains:
        raise NetcogError(
            f"{project.scenario} does not say who gains or loses, so nothing was run. Give a group "
            "a stake from -1 (loses most) to 1 (gains most): in that file, or with the documents, "
            'as in --stake "tenants=0.8". Or have a model judge, with --mind.'
        )
    source = read_source(str(project.protocol))
    experiment = prepare(default_storage(), project.name, source, Choices())
    experimenting.run(experiment, jobs, None, as_json=False)
