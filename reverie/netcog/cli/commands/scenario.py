"""A policy from documents, and announcing it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.commands import experiments
from netcog.cli.options import Estimating, model_flags, with_flags

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory


@with_flags("factory", model_flags)
def scenario(
    factory: "MindFactory",
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            help="Documents (.pdf, .txt, .md) and trends (.csv); or one scenario (.toml).",
            show_default=False,
        ),
    ] = None,
    example: Annotated[
        bool, Option("--example", help="Read the bundled, invented policy and its trends.")
    ] = False,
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
    if bool(files) == example:
        raise typer.BadParameter("Give the policy's files, or else --example.")
    experiments.one_thread_each()
    from netcog.cli import scenarios
    from netcog.scenario.reading import EXAMPLE_FILES

    paths = [path.expanduser() for path in files or EXAMPLE_FILES]
    if any(path.suffix.casefold() == ".toml" for path in paths):
        if len(paths) > 1 or stake or out or estimate or scenarios.names_a_model(factory):
            raise typer.BadParameter(
                "A scenario is read already, so give it alone, without --stake, --out, --mind or "
                "--estimate. Edit it instead; 'netcog experiment' runs its protocol with a model."
            )
        project = scenarios.Project.of_scenario(paths[0], name)
    else:
        project = scenarios.Project.of_documents(paths, name, out or Path())
        if estimate:
            scenarios.estimate(paths, factory)
            return
        scenarios.draft(project, paths, stake or [], factory)
    scenarios.show(project)
    scenarios.plan(project, agents, replicates)
    if run:
        scenarios.run(project, jobs)
    else:
        scenarios.say_what_next(project)
