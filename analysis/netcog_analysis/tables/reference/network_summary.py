"""`network_summary_over_time.csv`: the true network at each step that was recorded."""

from collections import Counter
from collections.abc import Iterable

from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.table import Cell, Row, Table, pick, renamed
from netcog_analysis.base.vocabulary import CUMULATIVE, RECENT
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.truth import Edges
from netcog_analysis.measures.network_shape import cohesion, describe
from netcog_analysis.tables import columns

_RECENT = {**pick(columns.SIZE, "density", "mean_degree"), **columns.LEADERS, **columns.STRUCTURE}
SUMMARY_COLUMNS = {
    "step": "The step of the edge and chat files",
    "sim_time": "The town's time at that step",
    "n_personas": columns.SIZE["n_nodes"],
    "n_chats_cumulative": "Rows in the chat file",
    "n_new_chats_since_prev": "Those added since the row above",
    "n_active_agents_cumulative": "Agents who have talked at all",
    "n_new_active_agents_since_prev": "Agents in any of the added conversations",
    "n_edges_cumulative": columns.SIZE["n_edges"],
    "n_edges_recent_8h": "Pairs that have talked in the last 8 hours",
    "density_cumulative": columns.SIZE["density"],
    "mean_degree_cumulative": columns.SIZE["mean_degree"],
    **columns.LEADERS,
    **renamed(columns.STRUCTURE, "cumulative_{}"),
    **{f"{name}_recent_8h": f"Last 8 hours. {meaning}" for name, meaning in _RECENT.items()},
    "transitivity": "Share of two-step paths that are closed",
    "avg_clustering": "Mean unweighted clustering coefficient",
    "modularity_louvain": "Modularity of the Louvain communities, weighted by conversations",
    "n_communities_louvain": "Louvain communities, isolates included; 0 if there are no ties",
    "largest_component_diameter": "Longest shortest path in the largest component",
    "largest_component_avg_path_length": "Mean shortest path in the largest component",
}


def summary_table(folder: SurveyFolder) -> Table:
    rows: list[Row] = []
    earlier: Counter[Pair] = Counter()
    for edges in folder.all_edges:
        log = folder.chats_through(edges.step) if edges.step in folder.chat_steps else None
        if log is None:
            continue
        chats = log.counts()
        added = chats - earlier
        rows.append(
            {
                **graph_cells(edges),
                "n_chats_cumulative": chats.total(),
                "n_new_chats_since_prev": added.total(),
                "n_active_agents_cumulative": _n_agents(chats),
                "n_new_active_agents_since_prev": _n_agents(added),
            }
        )
        earlier = chats
    return Table(
        "network_summary_over_time",
        "The graph of who has talked, at each step that has both an edge file and a chat file. "
        "Columns describe all conversations so far unless they end in _recent_8h.",
        SUMMARY_COLUMNS,
        rows,
        needs="an edge file and a chat file of the same step",
        pads_floats=False,
    )


def summary_gaps(folder: SurveyFolder) -> tuple[str, ...]:
    """The steps that the summary leaves out, and files that contradict each other."""
    edge_steps, chat_steps = {edges.step for edges in folder.all_edges}, set(folder.chat_steps)
    notes = []
    for step in sorted(edge_steps | chat_steps):
        if step not in edge_steps & chat_steps:
            lacking = "chat" if step in edge_steps else "edge"
            notes.append(f"Step {step} has no {lacking} file, so the summary leaves it out.")
        elif conflict := folder.chat_conflict(step):
            notes.append(conflict)
    return tuple(notes)


def graph_cells(edges: Edges) -> Row:
    """The summary's cells that need only the edge file, rounded as they are written."""
    graph = edges.graph()
    whole, recent = describe(graph, CUMULATIVE), describe(edges.graph(RECENT), RECENT)
    cells: Row = {
        "step": edges.step,
        "sim_time": edges.sim_time.isoformat(" "),
        "n_personas": whole["n_nodes"],
        **{name: whole[name] for name in columns.LEADERS},
        **renamed(whole, "{}_cumulative"),
        **renamed(whole, "cumulative_{}"),
        **renamed(recent, "{}_recent_8h"),
        **cohesion(graph),
    }
    return {name: _rounded(name, cells[name]) for name in SUMMARY_COLUMNS if name in cells}


def _rounded(column: str, cell: Cell) -> Cell:
    if not isinstance(cell, float):
        return cell
    # Adding 0.0 turns a rounded -0.0 into 0.0.
    return round(cell, 3 if column.startswith("mean_degree") else 4) + 0.0


def _n_agents(pairs: Iterable[Pair]) -> int:
    return len({name for pair in pairs for name in pair})
