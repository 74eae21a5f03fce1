"""Tables and figures."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from netcog.cli.options import (
    Plugins,
    default_storage,
    model_flags,
    with_flags,
)
from netcog.cli.terminal import say, say_json, warn
from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.experiment.results import Summary
    from netcog.minds.factory import MindFactory
    from netcog_analysis import Outputs


def analyze(
    survey_dir: Annotated[
        Path, Argument(metavar="SURVEY_DIR", help="Or a run's or an experiment's name.")
    ],
    windows: Annotated[
        list[int] | None,
        Option(
            "--window",
            metavar="STEPS",
            help="Also score against who talked in the last STEPS. May be repeated. Default: the "
            "time since the shock.",
        ),
    ] = None,
    permutations: Annotated[
        int, Option(metavar="N", help="Draws of each null model; 0 skips them.")
    ] = 999,
    seed: Annotated[int, Option(metavar="S", help="For the null models and Louvain.")] = 0,
    plugin: Plugins = None,
) -> None:
    """Write report.html, every table and the evidence note."""
    # The matrices are small, so further threads would only spin. NumPy reads this as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import netcog_analysis

    if _analysed_experiment(survey_dir, has_options=bool(windows or seed or permutations != 999)):
        return
    with _survey_folder(survey_dir) as folder:
        outputs = netcog_analysis.analyze(
            folder, windows=windows or (), permutations=permutations, seed=seed
        )
    report = next(path for path in outputs.files if path.suffix == ".html")
    kinds = Counter(path.suffix for path in outputs.files)
    _report_notes(outputs)
    say(f"Wrote {kinds['.csv']} tables and {kinds['.graphml']} graphs under {report.parent}")
    say(f"Read first: {report}")


def figures(
    survey_dirs: Annotated[list[Path], Argument(metavar="SURVEY_DIR...", help="Or runs' names.")],
    output_dir: Annotated[
        Path | None, Option(help="Default: figures/ in the first folder.")
    ] = None,
    width: Annotated[float | None, Option(metavar="INCHES", help="The figures' width.")] = None,
    plugin: Plugins = None,
) -> None:
    """Draw every figure, with the runs side by side."""
    import netcog_analysis

    has_options = bool(survey_dirs[1:] or output_dir or width)
    if summary := _analysed_experiment(survey_dirs[0], has_options=has_options):
        say(f"The figures are in {summary.folder / 'figures'}")
        return
    size = {} if width is None else {"width": width}
    with ExitStack() as stack:
        folders = [stack.enter_context(_survey_folder(folder)) for folder in survey_dirs]
        outputs = netcog_analysis.draw_figures(folders, output_dir=output_dir, **size)
    for path in outputs.files:
        if not path.name.endswith("_README.md"):
            say(f"Wrote {path}")
    _report_notes(outputs)


@with_flags("factory", model_flags)
def serve(
    factory: "MindFactory",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs NETCOG_TOKEN.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name by which browsers reach the site.")
    ] = None,
) -> None:
    """Show every run and experiment in a browser. The model flags are for interviews."""
    from netcog.store.storage import Storage
    from netcog.viewing import interviews
    from netcog_web.serving import serve_site

    def announce(address: str) -> None:
        say(f"Showing {Storage.at().root} at {address} (Ctrl-C stops it).")

    interviews.use(factory)
    with closing(factory):
        serve_site(host, port, allow_host or [], announce)


class Unlisted(StrEnum):
    NO = "no"
    MISSING = "missing"


def css(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="A table of perceiver, sender, receiver, value; a wave's CSV, or RUN/WAVE; or a "
            "matrix for each perceiver, in a folder, a workbook or one file. Several are compared.",
        ),
    ],
    truth: Annotated[
        str,
        Option(
            metavar="NAME|FILE",
            help="intersection or union (of the two people's own reports), consensus, or a "
            "table of sender, receiver, value, or a matrix.",
        ),
    ] = "intersection",
    directed: Annotated[
        bool | None,
        Option(
            "--directed/--undirected",
            help="Default: directed if the two orders of a pair ever differ.",
            show_default=False,
        ),
    ] = None,
    unlisted: Annotated[
        Unlisted | None,
        Option(help="What a pair without a row means. Default: no if FILE has no 0, else missing."),
    ] = None,
    columns: Annotated[
        str | None,
        Option(metavar="PERCEIVER,SENDER,RECEIVER,VALUE", help="What FILE calls those columns."),
    ] = None,
    instrument: Annotated[
        str | None, Option(metavar="NAME", help="Which tie instrument of a wave's CSV to score.")
    ] = None,
    permutations: Annotated[int, Option(help="Draws of each null model; 0 skips them.")] = 999,
    seed: Annotated[int, Option(help="For the null models.")] = 0,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    output_dir: Annotated[Path | None, Option(help="Write CSV tables and GraphML here.")] = None,
) -> None:
    """Score who-knows-whom answers from any source, people's too."""
    import netcog_analysis
    from netcog.cli import css_comparison
    from netcog_analysis.data.css_layouts import Reading

    paths = [css_comparison.found(default_storage(), file) for file in files]
    names = None if columns is None else columns.split(",")
    if len(paths) > 1:
        reading = Reading(unlisted.value if unlisted else None, names, instrument)
        css_comparison.show(paths, truth, directed, reading, output_dir, as_json=as_json)
        return
    result = netcog_analysis.score_css(
        paths[0],
        truth=truth,
        directed=directed,
        columns=names,
        instrument=instrument,
        unlisted=unlisted.value if unlisted else None,
        permutations=permutations,
        seed=seed,
    )
    written = result.write(output_dir).files if output_dir else ()
    if as_json:
        say_json(result.summary)
    else:
        say(str(result))
    if written:
        (warn if as_json else say)(f"Wrote {len(written)} files to {output_dir}")


def _analysed_experiment(given: Path, *, has_options: bool) -> "Summary | None":
    """If `given` is an experiment's name or folder, write its results again."""
    from netcog.store.storage import EXPERIMENT_FILE, Storage

    folder = given.expanduser() if given.expanduser().exists() else default_storage().root / given
    if not (folder / EXPERIMENT_FILE).is_file():
        return None
    from netcog.cli import experimenting

    if has_options:
        raise NetcogError(
            f"'{given}' is an experiment, which is analysed alone and as its protocol says. Leave "
            "out the rest, or name its runs: 'netcog runs' lists them."
        )
    return experimenting.analyse(Storage.at(folder.resolve().parent), folder.resolve().name)


@contextmanager
def _survey_folder(given: Path) -> Iterator[Path]:
    """Find the survey folder. If its run is there too, first refresh the copies of the log."""
    from netcog.store.runfile import RunFile
    from netcog.store.spread_files import write_spread
    from netcog.store.storage import RUN_FILE
    from netcog.store.survey_folder import write_shock_log
    from netcog_analysis.base.errors import file_errors
    from netcog_analysis.base.scratch import using

    storage = default_storage()
    names = [*storage.run_names(), *storage.experiment_names()]
    is_name = not given.exists() and str(given) in names
    folder = storage.survey_dir(str(given)) if is_name else given.expanduser()
    run = folder.resolve().parent if folder.resolve().name == "survey" else folder
    if not (run / RUN_FILE).is_file():
        yield folder
        return
    with using(run):
        with file_errors():
            try:
                with RunFile.open(run) as file:
                    write_shock_log(file)
                    write_spread(file)
            except NetcogError as error:
                warn(f"Note: {error} The survey's files are analysed as they stand.")
        yield folder


def _report_notes(outputs: "Outputs") -> None:
    for note in outputs.notes:
        say(f"Note: {note}")
