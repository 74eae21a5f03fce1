"""A graph of the bundled dossier, against the relations that were written into it.

netcog graph --dossier --mind openai:MODEL --out graph
python benchmarks/dossier_graph.py graph/graph.json
"""

import sys
from pathlib import Path

from netcog.scenario.graph.ontology import MUTUAL
from netcog.town.sources.graph_file import read_graph

WRITTEN = """\
Odile Varga, LEADS, Harrow Dairy
Pellam Holdings, OWNS, Harrow Dairy
Tomas Varga, IS_A_RELATIVE_OF, Odile Varga
Ines Calloway, WORKS_FOR, Harrow Dairy
Ines Calloway, IS_A_FRIEND_OF, Rafi Denholm
Rafi Denholm, WORKS_FOR, Selby Vale Gazette
Maud Ferreira, LEADS, Selby Vale Gazette
Selby Vale Gazette, OPPOSES, Pellam Holdings
Gideon Thale, LEADS, Pellam Holdings
Gideon Thale, SUPPORTS, Odile Varga
Wendell Achebe, LEADS, Ashwater Anglers Club
Ashwater Anglers Club, OPPOSES, Harrow Dairy
Priya Lindqvist, LEADS, Valley Farmers Union
Valley Farmers Union, SUPPORTS, Harrow Dairy
Tomas Varga, BELONGS_TO, Valley Farmers Union
Wendell Achebe, TOOK_PART_IN, Clean River March
Ines Calloway, TOOK_PART_IN, Clean River March
Priya Lindqvist, IS_A_RELATIVE_OF, Wendell Achebe
Beatrix Nakamura, LEADS, Selby Vale Council
Beatrix Nakamura, OPPOSES, Gideon Thale
Anselm Okoro, WORKS_FOR, Northern Rivers Agency
Selby Vale Council, SUPPORTS, Ashwater Anglers Club
Odile Varga, TOOK_PART_IN, Ashwater Hearing
Anselm Okoro, TOOK_PART_IN, Ashwater Hearing
Anselm Okoro, OPPOSES, Harrow Dairy
Maud Ferreira, SUPPORTS, Ines Calloway
Rafi Denholm, BELONGS_TO, Ashwater Anglers Club
"""


def views(edges: list[list[str]]) -> dict[str, set[object]]:
    return {
        "Names": {name for source, _, target in edges for name in (source, target)},
        "Related pairs": {frozenset((source, target)) for source, _, target in edges},
        "Relations": {
            (relation, frozenset((source, target)) if relation in MUTUAL else (source, target))
            for source, relation, target in edges
        },
    }


def main(path: Path) -> None:
    graph = read_graph(path)
    true = views([line.split(", ") for line in WRITTEN.splitlines()])
    found = views([[one.source, one.relation, one.target] for one in graph.edges])
    found["Names"] = {node.name for node in graph.nodes}
    print("| | Written | Found | Precision | Recall |\n|---|---|---|---|---|")
    for what, written in true.items():
        right, n_found = len(written & found[what]), len(found[what])
        shares = f"{right / max(n_found, 1):.2f} | {right / len(written):.2f}"
        print(f"| {what} | {len(written)} | {n_found} | {shares} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
