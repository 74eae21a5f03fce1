"""Each tie question of each wave as an array for sna, and as a graph for igraph."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import numpy as np

from netcog.publishing.tidy import Taken
from netcog.store.storage import check_name
from netcog.town.map.tiles import building_of
from netcog.town.town import Town
from netcog_analysis.base.output import write_csv
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.css import Css, css_of_wave
from netcog_analysis.measures import aggregations
from netcog_analysis.measures.graphs import write_graphml, xml_text

_AGGREGATIONS = {
    "las_intersection": aggregations.las_intersection,
    "las_union": aggregations.las_union,
    "consensus": aggregations.consensus,
}
_COLUMNS = {
    "run": "The run that took the wave",
    "wave": "The wave",
    "question_type": "The tie question",
    "array": "A file with a row for each perceiver and sender, and a column for each receiver",
    "graph": "A GraphML file with an edge for each pair that is tied, or that anyone calls tied",
    "n_people": "The size of each side of the array",
    "is_directed": "1 if the two orders of a pair are different ties",
    "n_yeses": "Pairs called tied, summed over perceivers",
    "las_intersection": "Pairs that both members call tied",
    "las_union": "Pairs that either member calls tied, of those on which both answered",
    "consensus": "Pairs that at least half of those who answered call tied",
    "true_ties": "Pairs that are truly tied. Empty for an instrument of your own",
}


def write_networks(folder: Path, taken: Taken, town: Town) -> Iterator[Row]:
    """Write a wave's files, and yield their rows of the index. A sampled wave has none."""
    wave, run = taken.seen.wave, taken.member.run
    for question in () if wave.sample else wave.question_types:
        if not any(rows[0].target_j for rows in wave.answers_to(question).values()):
            continue
        is_directed = bool(taken.seen.own_instruments.get(question, {}).get("is_directed"))
        css, ties = css_of_wave(wave, question, is_directed=is_directed), taken.true_ties(question)
        stem = f"{run}/{wave.id}/{check_name(question, 'instrument')}"
        _write_array(folder / f"{stem}.csv", css)
        graph = _graph(css, ties, town)
        write_graphml(folder / f"{stem}.graphml", graph)
        yield {
            **{"run": run, "wave": wave.id, "question_type": question},
            **{"array": f"{stem}.csv", "graph": f"{stem}.graphml", "n_people": len(css.roster)},
            **{"is_directed": int(is_directed), "n_yeses": int(np.nansum(css.pair_answers))},
            **{key: int(np.nansum(css.by_pair(one(css)))) for key, one in _AGGREGATIONS.items()},
            "true_ties": None if ties is None else len(ties),
        }


def write_index(folder: Path, rows: list[Row]) -> None:
    if rows:
        about = "The arrays and graphs, with netcog's counts. load.R reads them and counts again."
        Table("index", about, _COLUMNS, rows).write(folder)
        shutil.copy(Path(__file__).with_name("load.R"), folder)


def _write_array(path: Path, css: Css) -> None:
    """Everyone is a perceiver, as sna needs. Someone who did not answer has only NA."""
    views = dict(zip(css.perceivers, css.answers, strict=True))
    blank = np.full(css.answers.shape[1:], np.nan)
    rows = (
        (perceiver, sender, *("NA" if np.isnan(cell) else int(cell) for cell in row))
        for perceiver in css.roster
        for sender, row in zip(css.roster, views.get(perceiver, blank), strict=True)
    )
    write_csv(path, ("perceiver", "sender", *css.roster), rows)


def _graph(css: Css, ties: set[Pair] | None, town: Town) -> nx.Graph[str]:
    graph: nx.Graph[str] = nx.DiGraph() if css.is_directed else nx.Graph()
    for persona in (resident.persona for resident in town.residents):
        texts = {"name": persona.name, "job": persona.job, "group": persona.group}
        texts["home"] = building_of(persona.home)
        graph.add_node(persona.name, **{key: xml_text(text) for key, text in texts.items()})
        degree = None if ties is None else sum(persona.name in pair for pair in ties)
        numbers = {"age": persona.age, "true_degree": degree}
        numbers["is_respondent"] = int(persona.name in css.perceivers)
        graph.nodes[persona.name].update({k: v for k, v in numbers.items() if v is not None})
    yeses, answers = aggregations.votes(css)
    flags = {key: one(css) == 1 for key, one in _AGGREGATIONS.items()}
    for place in zip(*css.pairs, strict=True):
        ends = (css.roster[place[0]], css.roster[place[1]])
        is_true = {} if ties is None else {"is_true": int(pair_of(*ends) in ties)}
        if yeses[place] or is_true.get("is_true"):
            counts = {"n_yeses": int(yeses[place]), "n_answers": int(answers[place])}
            graph.add_edge(*ends)
            graph.edges[ends].update(
                counts | is_true | {k: int(x[place]) for k, x in flags.items()}
            )
    return graph
