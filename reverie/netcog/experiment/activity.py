"""What the agents of an experiment did, for its `summary.json`."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from netcog.experiment.preparing import Experiment
from netcog.experiment.protocols.layout import Slot
from netcog.store.runfile import RunFile

_TOP_AGENTS = 10
_DEEDS = (
    "SELECT agent, count(*) FROM events WHERE step > ? AND step <= ? AND (kind = 'utterance' OR "
    "(kind = 'logged' AND json_extract(data, '$.what') = 'actions')) GROUP BY agent"
)
_DEFINITIONS = {
    "node_count": "Of the town's knowledge graph, as is edge_count. Null if it has none.",
    "rounds": "The steps of the longest run. A step is 10 simulated seconds.",
    "total_actions": "Spoken lines and actions on a feed, in all finished runs. What forks share "
    "counts once.",
}


def activity_of(experiment: Experiment, finished: Iterable[Slot]) -> dict[str, Any]:
    deeds, rounds = Counter[str](), 0
    scripts = (script for slot in finished for script in slot.job.scripts)
    # An arm that had no eligible target has no run.
    for script in (one for one in scripts if experiment.storage.has_run(one.run)):
        with RunFile.open(experiment.storage.folder_of(script.run)) as file:
            deeds.update(dict(file.query(_DEEDS, script.start, script.end)))
        rounds = max(rounds, script.end)
    graph = experiment.layout.slots[0].origin.town.graph
    top = sorted(deeds.items(), key=lambda one: (-one[1], one[0]))[:_TOP_AGENTS]
    return {
        "run_id": experiment.name,
        "node_count": len(graph.nodes) if graph else None,
        "edge_count": len(graph.edges) if graph else None,
        "rounds": rounds,
        "total_actions": deeds.total(),
        "top_agents": [{"agent_name": name, "total_actions": n} for name, n in top],
        "definitions": _DEFINITIONS,
    }
