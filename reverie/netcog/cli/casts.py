"""The step of `netcog scenario --cast`: from the documents' graph to the scenario's characters."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from netcog.cli.documents import Reader, report_graph
from netcog.cli.terminal import progress_bar, say
from netcog.core.errors import NoAnswerError
from netcog.scenario import casting
from netcog.scenario.graph import folder
from netcog.scenario.reading import Material, Reading
from netcog.scenario.renaming import REMARK, Renaming
from netcog.scenario.schema import Scenario
from netcog.town.knowledge import SPEAKING, KnowledgeGraph
from netcog.town.sources.generated.characters import Character
from netcog.town.sources.graph_file import GRAPH_FILE, read_graph
from netcog_analysis.base.errors import NetcogError


@dataclass
class CastRequest:
    out: Path
    """The graph's folder, which is beside the scenario."""
    given: Path | None
    """A graph.json to use, in place of finding one."""
    most: int
    invents_names: bool
    renaming: Renaming | None = None

    @property
    def ready(self) -> Path | None:
        return self.given or (self.out / GRAPH_FILE if folder.is_edited(self.out) else None)


def with_cast(reading: Reading, material: Material, reader: Reader, cast: CastRequest) -> Reading:
    ready = cast.ready
    if ready:
        say(f"Using {ready}")
        extraction = folder.extraction_of(read_graph(ready))
    else:
        extraction = reader.extraction(material, cast.out)
    graph, notes = extraction.graph, list(reading.notes)
    if (speakers := sum(node.kind in SPEAKING for node in graph.nodes)) > cast.most:
        notes.append(f"Only the {cast.most} best connected of {speakers} are made characters.")
    if not speakers:
        raise NetcogError(
            "The graph has no person, organisation or group to make a character of. Give a node "
            "one of those labels, or leave out --cast."
        )
    is_renamed = ready is not None and REMARK in graph.method
    renames = cast.invents_names and not is_renamed
    if renames and folder.is_edited(cast.out):
        raise NetcogError(
            f"Inventing names would write over {cast.out / GRAPH_FILE}, which has been edited. "
            "Give that file with the documents, and another --name."
        )
    if ready and is_renamed:  # The documents still have the real ones.
        cast.renaming = Renaming.read(ready.parent)
    path = ready if ready and not renames else cast.out / GRAPH_FILE
    scenario = reading.scenario.model_copy(
        update={
            "character": _characters(graph, reading.scenario, reader, cast.most, notes),
            "graph": os.path.relpath(path, cast.out.parent),
        }
    )
    if renames:
        cast.renaming = Renaming.of_graph(graph)
        cast.renaming.write(cast.out)
        graph = replace(cast.renaming.of(graph), method=f"{graph.method} {REMARK}")
        extraction = replace(extraction, graph=graph)
    if cast.renaming:
        scenario = cast.renaming.of(scenario)
        if left := ", ".join(sorted(cast.renaming.left)):
            notes.append(f"These are names, and ordinary words too. Alone, they are kept: {left}.")
    if renames or not ready:
        folder.write_folder(cast.out, extraction)
        report_graph(extraction, cast.out)
    return replace(reading, scenario=scenario, notes=notes)


def _characters(
    graph: KnowledgeGraph, scenario: Scenario, reader: Reader, most: int, notes: list[str]
) -> list[Character]:
    nodes = casting.nodes_to_cast(graph, most)
    characters = [casting.drawn(node, graph) for node in nodes]
    if not reader.has_model:
        return characters
    with reader.mind() as mind, progress_bar("Writing characters") as show:
        futures = [*map(mind.ask, casting.questions_on(nodes, graph, scenario, reader.settings))]
        for place, future in enumerate(futures):
            show(place, len(futures))
            try:
                characters[place] = future.result()
            except NoAnswerError as fault:
                notes.append(f"{nodes[place].name} is drawn at random, because {fault}.")
    return characters
