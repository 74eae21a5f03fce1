"""Choosing whom to isolate from the true network, and recording the choice."""

from typing import Any

from netcog.core.clock import LONG_TIME
from netcog.engine.acts import Isolate, Release
from netcog.engine.state import Isolation
from netcog.store import eventlog
from netcog.store.live import LiveRun
from netcog_analysis.base.errors import NetcogError

_LOGGED_AS = {
    "degree": ("shock_isolate_hub", "hub_removal"),
    "betweenness": ("shock_isolate_broker", "broker_removal"),
    "manual": ("shock_isolate", "hub_removal"),
}


def chosen(run: LiveRun, act: Isolate, *, force: bool) -> tuple[Isolate, dict[str, Any]]:
    """Choose the target if need be. Returns the act, and its entry for the shock log.

    A name with another criterion than "manual" is one that a protocol's rule has chosen.
    """
    from netcog_analysis.base import network

    world, named, criterion, initiate_only = run.world, act.name, act.by, act.initiate_only
    talks = eventlog.conversations(run.file, until=world.state.step)
    if not talks and not (named and force):
        way_round = ", or add --force to isolate them from the start" if named else ""
        raise NetcogError(
            f"Nobody in '{run.name}' has talked yet, so there is no network to shock. "
            f"Run more steps first{way_round}."
        )
    graph = network.tie_graph(world.roster, eventlog.count_by_pair(talks))
    degrees, betweenness = network.degrees(graph), network.betweenness(graph)
    hub, broker = network.hub(graph), network.broker(graph)
    target = named or (hub if criterion == "degree" else broker)
    if target is None:
        raise NetcogError(
            f"'{run.name}' has no broker yet: nobody lies between two others in the network of "
            "conversations. Run more steps, or isolate the hub or a named agent."
        )
    if world.state.agents[target].is_gone:
        raise NetcogError(
            f"{target} has been removed from the town, or has not arrived. Name someone else to "
            "isolate."
        )
    if world.state.isolation == Isolation(target, initiate_only):
        raise NetcogError(f"{target} is already isolated. Release them, or choose someone else.")

    scores = degrees if criterion == "degree" else betweenness
    # Equal betweenness can differ in its last bits.
    tied = [other for other in world.roster if round(scores[other] - scores[target], 9) == 0]
    command, treatment = _LOGGED_AS[criterion]
    replaced = world.state.isolation
    record = {
        **heading(run, command),
        "target_agent": target,
        "target_degree": degrees[target],
        "auto_selected": criterion != "manual",
        "highest_degree_agent": hub,
        "highest_degree": max(degrees.values()),
        "treatment_type": treatment,
        "selection_criterion": criterion,
        "target_betweenness": betweenness[target],
        "highest_betweenness_agent": broker,
        "highest_betweenness": max(betweenness.values()),
        "all_degrees": {other: degree for other, degree in degrees.items() if degree},
        "all_betweenness": betweenness,
        "mode": "initiate_only" if initiate_only else "both",
        "tied_candidates": tied if criterion != "manual" and len(tied) > 1 else [],
        "agents_unshocked": [replaced.name] if replaced and replaced.name != target else [],
    }
    return Isolate(target, initiate_only, criterion), record


def ended(run: LiveRun) -> tuple[Release, dict[str, Any]]:
    isolation = run.world.state.isolation
    if isolation is None:
        raise NetcogError(f"Nobody in '{run.name}' is isolated, so there is nobody to release.")
    record = {
        **heading(run, "unshock"),
        "agents_unshocked": [isolation.name],
        "treatment_type": "unshock",
        "selection_criterion": None,
    }
    return Release(isolation.name), record


def heading(run: LiveRun, command: str) -> dict[str, Any]:
    world = run.world
    return {"command": command, "step": world.state.step, "sim_time": f"{world.now:{LONG_TIME}}"}
