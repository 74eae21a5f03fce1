"""Replicated experiments, and the check of the instrument."""

import os
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.options import (
    AsJson,
    Estimating,
    TownChanges,
    change_town,
    default_storage,
    model_flags,
    with_flags,
)
from netcog.cli.terminal import progress_bar, say, say_json, say_table, warn
from netcog_analysis.base.errors import did_you_mean

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory

Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, max=256, help="Processes. Default: one for each core."),
]
Replicates = Annotated[int | None, Option(min=1, help="In place of the protocol's.")]
ParentSeed = Annotated[int | None, Option("--seed", min=0, help="Gives each replicate its own.")]


def demo(
    name: Annotated[str | None, Option(help="Default: demo.")] = None,
    seed: ParentSeed = None,
    replicates: Replicates = None,
    jobs: Jobs = None,
    recorded: Annotated[
        bool,
        Option(
            "--recorded", help="Instead, unpack and report one town that a small model has lived."
        ),
    ] = False,
) -> None:
    """Run the whole study, with no key: ten towns, four arms each, scores and a report."""
    one_thread_each()
    from netcog.cli import experimenting
    from netcog.experiment.preparing import prepare
    from netcog.experiment.protocols.reading import read_source
    from netcog.experiment.protocols.record import saved_source
    from netcog.experiment.recorded import unpack_recorded
    from netcog.minds.settings import Choices

    if recorded:
        if (name, seed, replicates) != (None, None, None):
            raise typer.BadParameter(
                "The recorded study has been run already. Leave out --name, --seed and "
                "--replicates."
            )
        experimenting.run(unpack_recorded(default_storage()), 1, None, as_json=False)
        return
    storage, name = default_storage(), name or ("demo" if seed is None else f"demo-seed{seed}")
    source = saved_source(storage, name) or read_source("default", bundled_only=True)
    prepared = prepare(storage, name, source, Choices(), seed=seed, replicates=replicates)
    experimenting.run(prepared, jobs, None, as_json=False)


@with_flags("factory", model_flags)
def experiment(
    factory: "MindFactory",
    protocol: Annotated[
        str | None,
        Argument(
            metavar="[PROTOCOL]",
            help="A TOML file, or a bundled one such as memory, horizon, feeds, wages or teams. "
            "Default: the experiment's own, or else the demo's.",
        ),
    ] = None,
    name: Annotated[str | None, Option(help="Default: the protocol file's name.")] = None,
    seed: ParentSeed = None,
    replicates: Replicates = None,
    town: TownChanges = None,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    estimate: Estimating = False,
    as_json: AsJson = False,
) -> None:
    """Run replicates of paired forks, or finish those that are missing, and write the report."""
    one_thread_each()
    from netcog.cli import experimenting
    from netcog.experiment.preparing import prepare
    from netcog.experiment.protocols.reading import read_source
    from netcog.experiment.protocols.record import saved_source

    storage = default_storage()
    if protocol is not None:
        source = read_source(protocol)
        name = name or source.path.stem
    elif name is not None:
        saved = saved_source(storage, name)
        source = saved or read_source("default", bundled_only=True)
        if saved is None:
            hint = did_you_mean(name, storage.experiment_names())
            warn(f"Note: '{name}' is new, and follows the default protocol.{hint}")
    else:
        raise typer.BadParameter("Give a protocol file, or a --name.")
    if jobs and scheduler:
        raise typer.BadParameter("--jobs is for this machine. A cluster has its own workers.")
    change_town(factory, town)
    prepared = prepare(storage, name, source, factory.choices, seed=seed, replicates=replicates)
    if estimate:
        experimenting.estimate(prepared, as_json=as_json)
    else:
        experimenting.run(prepared, jobs, scheduler, as_json=as_json)


def calibrate(
    experiments: Annotated[int, Option(min=1, max=10_000, help="How many to run.")] = 20,
    replicates: Replicates = None,
    seed: Annotated[int, Option(min=0, max=2**62, help="Of the first experiment.")] = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Check that experiments find an effect when there is one, and none when there is not."""
    one_thread_each()
    from netcog.experiment import calibration
    from netcog.experiment.execution.local import usable_cores
    from netcog.experiment.protocols.reading import read_source

    calibration.check_can_reject(replicates)
    with progress_bar("Experiments") as show:
        checks = calibration.calibrate(
            read_source("calibration", bundled_only=True),
            experiments,
            seed=seed,
            replicates=replicates,
            jobs=jobs or usable_cores(),
            on_progress=show,
        )
    passed = all(check.passed for check in checks)
    if as_json:
        say_json({"passed": passed, "checks": [asdict(check) for check in checks]})
    else:
        rows = [
            (
                *(one.about, one.mind, one.contrast),
                f"{one.rejected} of {one.experiments} ({one.rate:.1%})",
                f"at {'least' if one.has_effect else 'most'} {one.limit}",
                "passed" if one.passed else "FAILED",
            )
            for one in checks
        ]
        say_table([("case", "respondents", "contrast", "p <= 0.05", "wanted", ""), *rows])
        say("None of these respondents is a language model.")
    raise typer.Exit(0 if passed else 1)


def one_thread_each() -> None:
    """Each process has a core of its own. The libraries read these as they load, in workers too."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
