"""The acts that `netcog shock` and `Run.shock` offer, in their own wording."""

from typing import Any

from netcog.acts import applying, isolation
from netcog.acts.arguments import ActReader
from netcog.engine.acts import Act, Criterion, Isolate, Remove
from netcog.store.live import LiveRun
from netcog_analysis.base.errors import NetcogError, did_you_mean

SHOCKS = ("isolate-hub", "isolate-broker", "isolate", "release", "remove", "close", "reopen")
_CRITERIA: dict[str, Criterion] = {"isolate-hub": "degree", "isolate-broker": "betweenness"}


def shock(
    run: LiveRun,
    kind: str,
    name: str | None = None,
    *,
    initiate_only: bool = False,
    force: bool = False,
) -> dict[str, Any]:
    """Do a shock. Returns its entry in the shock log, or a similar record for other shocks."""
    act = shock_act(
        ActReader(run.file.town, run.world.now), kind, name, initiate_only=initiate_only
    )
    done, record = applying.apply(run, act, force=force)
    if record:
        return record
    about = {"target_agent": done.name} if isinstance(done, Remove) else {"rooms": [*done.rooms]}
    return {**isolation.heading(run, f"shock_{kind}"), **about}


def shock_act(reader: ActReader, kind: str, name: str | None, *, initiate_only: bool) -> Act:
    if kind not in SHOCKS:
        raise NetcogError(
            f"There is no shock called '{kind}'.{did_you_mean(kind, SHOCKS)} "
            "Use isolate-hub, isolate-broker, isolate NAME, release, remove NAME, close PLACE or "
            "reopen PLACE."
        )
    if kind in (*_CRITERIA, "release"):
        if name:
            raise NetcogError(
                f"'{kind}' takes no name. To choose the agent yourself: isolate {name}"
            )
        is_chosen = kind in _CRITERIA
        return Isolate("", initiate_only, _CRITERIA[kind]) if is_chosen else reader.act(kind, {})
    if kind == "isolate":
        if not name:
            raise NetcogError("Say whom to isolate: isolate NAME, isolate-hub or isolate-broker.")
        return Isolate(reader.person(name), initiate_only)
    argument = "name" if kind == "remove" else "place"
    if not name or initiate_only:
        without = ", without --initiate-only" * initiate_only
        raise NetcogError(f"Write: shock {kind} {argument.upper()}{without}.")
    return reader.act(kind, {argument: name})
