"""Choosing whom to isolate from the true network, and recording the choice."""

from collections.abc import Callable
from typing import Any, Literal

from netcog.engine import interventions
from netcog.engine.acts import Close, Remove, Reopen
from netcog.engine.state import Isolation
from netcog.experiment import acts
from netcog.store import eventlog
from netcog.store.live import LiveRun
from netcog.world.clock import LONG_TIME
from netcog.world.names import resolve_name
from netcog.world.town import Town
from netcog_analysis import network
from netcog_analysis.errors import NetcogError, did_you_mean

Criterion = Literal["degree", "betweenness", "manual"]

SHOCKS = ("isolate-hub", "isolate-broker", "isolate", "release", "remove", "close", "reopen")
UPHEAVALS: dict[str, Callable[[Town, str], Remove | Close | Reopen]] = {
    "remove": acts.removal,
    "close": acts.closure,
    "reopen": acts.reopening,
}
_CRITERIA: dict[str, Criterion] = {
    "isolate-hub": "degree",
    "isolate-broker": "betweenness",
    "isolate": "manual",
}
_LOGGED_AS = {
    "degree": ("shock_isolate_hub", "hub_removal"),
    "betweenness": ("shock_isolate_broker", "broker_removal"),
    "manual": ("shock_isolate", "hub_removal"),
}


def shock(
    run: LiveRun,
    kind: str,
    name: str | None = None,
    *,
    initiate_only: bool = False,
    force: bool = False,
) -> dict[str, Any]:
    """Carry out one of `SHOCKS`, and return its entry in the shock log."""
    if kind not in SHOCKS:
        raise NetcogError(
            f"There is no shock called '{kind}'.{did_you_mean(kind, SHOCKS)} "
            "Use isolate-hub, isolate-broker, isolate NAME, release, remove NAME, close PLACE or "
            "reopen PLACE."
        )
    if kind in UPHEAVALS:
        return _upheaval(run, kind, name, initiate_only=initiate_only)
    if kind == "isolate" and not name:
        raise NetcogError("Say whom to isolate: isolate NAME, isolate-hub or isolate-broker.")
    if kind != "isolate" and name:
        raise NetcogError(f"'{kind}' takes no name. To choose the agent yourself: isolate {name}")
    if kind == "release":
        return _release(run)
    return isolate(run, _CRITERIA[kind], name, initiate_only=initiate_only, force=force)


def isolate(
    run: LiveRun, criterion: Criterion, name: str | None, *, initiate_only: bool, force: bool
) -> dict[str, Any]:
    """A `name` with another criterion than "manual" is one that a protocol's rule has chosen."""
    world = run.world
    named = resolve_name(name, world.roster) if name else None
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
        raise NetcogError(f"{target} has been removed from the town. Name someone else to isolate.")
    if world.state.isolation == Isolation(target, initiate_only):
        raise NetcogError(f"{target} is already isolated. Release them, or choose someone else.")

    scores = degrees if criterion == "degree" else betweenness
    # Equal betweenness can differ in its last bits.
    tied = [other for other in world.roster if round(scores[other] - scores[target], 9) == 0]
    command, treatment = _LOGGED_AS[criterion]
    replaced = world.state.isolation
    record = {
        **_heading(run, command),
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
    run.intervene(
        lambda world: interventions.isolate(world, target, initiate_only=initiate_only), record
    )
    return record


def _upheaval(run: LiveRun, kind: str, name: str | None, *, initiate_only: bool) -> dict[str, Any]:
    """These stay out of the shock log, whose format knows only of isolation."""
    if not name or initiate_only:
        what = "NAME" if kind == "remove" else "PLACE"
        raise NetcogError(
            f"Write: shock {kind} {what}{', without --initiate-only' * initiate_only}."
        )
    act = UPHEAVALS[kind](run.file.town, name)
    acts.apply(run, act)
    about = {"target_agent": act.name} if isinstance(act, Remove) else {"rooms": list(act.rooms)}
    return {**_heading(run, f"shock_{kind}"), **about}


def _release(run: LiveRun) -> dict[str, Any]:
    isolation = run.world.state.isolation
    if isolation is None:
        raise NetcogError(f"Nobody in '{run.name}' is isolated, so there is nobody to release.")
    record = {
        **_heading(run, "unshock"),
        "agents_unshocked": [isolation.name],
        "treatment_type": "unshock",
        "selection_criterion": None,
    }
    run.intervene(lambda world: interventions.release(world, isolation.name), record)
    return record


def _heading(run: LiveRun, command: str) -> dict[str, Any]:
    world = run.world
    return {"command": command, "step": world.state.step, "sim_time": f"{world.now:{LONG_TIME}}"}
