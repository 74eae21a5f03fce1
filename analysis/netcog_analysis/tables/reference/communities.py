"""The Louvain communities of each edge file, written beside it."""

from netcog_analysis.base import formats, network
from netcog_analysis.base.output import write_csv, write_json
from netcog_analysis.base.results import Outputs
from netcog_analysis.base.vocabulary import CUMULATIVE
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.groups import community_ids


def write_communities(folder: SurveyFolder) -> Outputs:
    """Write each edge file's communities. Two scripts call this, and both write the same bytes."""
    files = []
    for edges in folder.all_edges:
        graph = edges.graph()
        ids, modularity = community_ids(graph), network.modularity(graph)
        table = formats.communities_path(folder.path, edges.step)
        meta = formats.communities_meta_path(folder.path, edges.step)
        write_csv(table, ("agent_name", "community_id"), ids.items())
        write_json(
            meta,
            {
                "step": edges.step,
                "n_communities": max(ids.values()),
                "modularity": None if modularity is None else round(modularity, 4) + 0.0,
                "truth_definition": CUMULATIVE.community_definition,
            },
        )
        files += [table, meta]
    return Outputs(files=tuple(files))
