"""A policy from documents, and announcing it."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.commands import experiments
from netcog.cli.commands.graph import Dossier, Transcriber
from netcog.cli.options import Estimating, model_flags, with_flags

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory

_DOSSIER_SHAPE = {"agents": 60, "replicates": 8}


class _Home(StrEnum):
    TOWN = "town"
    FEEDS = "feeds"
    BOTH = "both"


@with_flags("factory", model_flags)
def scenario(
    factory: "MindFactory",
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            help="Documents, recordings, trends (.csv) and a graph.json; or one scenario (.toml).",
            show_default=False,
        ),
    ] = None,
    example: Annotated[
        bool, Option("--example", help="Read the bundled, invented policy and its trends.")
    ] = False,
    dossier: Dossier = False,
    cast: Annotated[
        bool, Option("--cast", help="Make a graph, and agents of those whom the documents name.")
    ] = False,
    invented_names: Annotated[
        bool, Option("--invented-names", help="With --cast: in place of people's real ones.")
    ] = False,
    levers: Annotated[
        bool, Option("--levers", help="Have --mind propose the sums that the policy moves.")
    ] = False,
    live: Annotated[
        _Home | None, Option(help="For the protocol. Default: town, or with --cast, both.")
    ] = None,
    transcriber: Transcriber = None,
    stake: Annotated[
        list[str] | None,
        Option(metavar="GROUP=STAKE", help="From -1 (loses most) to 1 (gains most). Repeat it."),
    ] = None,
    name: Annotated[
        str | None, Option(help="Of the files and the experiment. Default: the first document's.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For the two files. Default: this folder.")
    ] = None,
    run: Annotated[bool, Option("--run", help="Run the protocol, and write its report.")] = False,
    agents: Annotated[
        int | None, Option(min=1, max=2000, help="For the protocol. Default: 100.")
    ] = None,
    replicates: Annotated[
        int | None, Option(min=1, max=1000, help="For the protocol. Default: 6.")
    ] = None,
    jobs: experiments.Jobs = None,
    estimate: Estimating = False,
) -> None:
    """Read a policy into an editable scenario and protocol. --mind is the model that reads it."""
    if bool(files) + example + dossier != 1:
        raise typer.BadParameter("Give the policy's files, or else --example or --dossier.")
    experiments.one_thread_each()
    from netcog.cli import scenarios
    from netcog.cli.casts import CastRequest
    from netcog.cli.documents import Reader
    from netcog.scenario import reading
    from netcog.scenario.casting import USUAL_CHARACTERS

    bundled = reading.DOSSIER_FILES if dossier else reading.EXAMPLE_FILES
    paths, reader = [path.expanduser() for path in files or bundled], Reader(factory, transcriber)
    graphs = [path for path in paths if path.suffix.casefold() == ".json"]
    cast, request = cast or dossier or bool(graphs), None
    if graphs[1:] or (invented_names and not cast) or (dossier and live == _Home.TOWN):
        raise typer.BadParameter(
            "Give at most one graph.json. --invented-names needs --cast, and the dossier the feeds."
        )
    if levers and not reader.has_model:
        raise typer.BadParameter("--levers needs --mind. Or add each [[lever]] to the scenario.")
    if any(path.suffix.casefold() == ".toml" for path in paths):
        if len(paths) > 1 or stake or out or estimate or cast or reader.has_model:
            raise typer.BadParameter(
                "A scenario is read already, so give it alone, without --stake, --out, --cast, "
                "--mind or --estimate. Edit it instead; 'netcog experiment' runs its protocol "
                "with a model."
            )
        project = scenarios.Project.of_scenario(paths[0], name)
    else:
        paths = [path for path in paths if path not in graphs]
        project = scenarios.Project.of_documents(paths, name or "dossier" * dossier, out or Path())
        if cast:
            most = min(USUAL_CHARACTERS, agents or USUAL_CHARACTERS)
            request = CastRequest(
                project.graph_folder, next(iter(graphs), None), most, invented_names
            )
        if estimate:
            scenarios.estimate(paths, reader, request, has_levers=levers)
            return
        stakes = [*(reading.DOSSIER_STAKES if dossier else ()), *(stake or ())]
        scenarios.draft(project, paths, stakes, reader, request, has_levers=levers)
    scenarios.show(project)
    template = (reading.DOSSIER / "protocol.toml").read_text("utf-8") if dossier else None
    if template and request and request.renaming:
        template = request.renaming.text(template)
    usual = {**(_DOSSIER_SHAPE if dossier else {}), "live": "both" if cast else "town"}
    scenarios.plan(
        project, {"agents": agents, "replicates": replicates, "live": live}, usual, template
    )
    if run:
        scenarios.run(project, jobs)
    else:
        scenarios.say_what_next(project)
