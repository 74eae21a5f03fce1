"""A knowledge graph from documents."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from netcog.cli.options import Estimating, model_flags, with_flags
from netcog.cli.terminal import say, warn
from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory

Transcriber = Annotated[
    str | None,
    Option(
        metavar="MODEL",
        help="For video and audio: hf:MODEL or openai:MODEL. Default: hf:openai/whisper-small.",
    ),
]
Dossier = Annotated[bool, Option("--dossier", help="Read the bundled, invented dossier.")]


@with_flags("factory", model_flags)
def graph(
    factory: "MindFactory",
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            help="Documents and recordings; or one graph.json that you have edited.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For the graph's files. Default: graph.")
    ] = None,
    dossier: Dossier = False,
    transcriber: Transcriber = None,
    estimate: Estimating = False,
) -> None:
    """Find whom documents name, and how they are related. --mind is the model that reads."""
    if bool(files) == dossier:
        raise typer.BadParameter("Give the documents, or else --dossier.")
    from netcog.cli.documents import Reader, report_graph
    from netcog.scenario.graph import folder
    from netcog.scenario.reading import DOSSIER_FILES, is_table

    paths = [path.expanduser() for path in files or DOSSIER_FILES]
    if any(path.suffix.casefold() == ".json" for path in paths):
        if paths[1:]:
            raise typer.BadParameter("Give a graph.json alone, without documents.")
        _read_back(paths[0], (out or paths[0].parent).expanduser())
        return
    out, reader = (out or Path("graph")).expanduser(), Reader(factory, transcriber)
    if tables := [path for path in paths if is_table(path)]:
        raise NetcogError(f"{tables[0]} is a table, and a graph is made from prose. Leave it out.")
    if estimate and not reader.has_model:
        say("With no --mind, reading costs nothing. Nothing was changed.")
        return
    if estimate:
        reader.estimate(reader.graph_questions(reader.material(paths, may_pay=False), out))
        return
    _refuse_if_edited(out)  # Before anything is paid for.
    with reader.spending():
        material = reader.material(paths)
        extraction = reader.extraction(material, out)
    _refuse_if_edited(out)
    folder.write_folder(out, extraction)
    for note in (note for document in material.documents for note in document.notes):
        warn(f"Note: {note}")
    report_graph(extraction, out)


def _refuse_if_edited(out: Path) -> None:
    from netcog.scenario.graph.folder import is_edited

    if is_edited(out):
        raise NetcogError(
            f"The graph.json in {out} has been edited, and is left as it is. To check it, give it "
            "in place of the documents. To read them afresh, give another --out, or delete it."
        )


def _read_back(path: Path, out: Path) -> None:
    from netcog.scenario.graph import folder
    from netcog.town.sources.graph_file import read_graph
    from netcog_analysis.base.json_files import read_object

    graph = read_graph(path)
    earlier = path.with_name(folder.SUMMARY_FILE)
    folder.write_derived(
        out, graph, read_object(earlier).get("dropped") if earlier.exists() else None
    )
    unquoted = sum(not one.evidence.quotation for one in graph.nodes)
    unquoted += sum(not one.evidence.quotation for one in graph.edges)
    say(f"{path} has {len(graph.nodes):,} nodes and {len(graph.edges):,} edges.")
    if unquoted:
        say(f"{unquoted:,} of them have no quotation, and are taken on your word.")
    say(f"Wrote {folder.SUMMARY_FILE} and {folder.GRAPHML_FILE} to {out}")
