"""What a model cost, whether its run replays, and whether it works."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from netcog.cli.options import (
    AsJson,
    Plugins,
    RunName,
    default_storage,
    model_flags,
    with_flags,
)
from netcog.cli.terminal import say, say_json, say_table
from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory


def cost(name: RunName, as_json: AsJson = False) -> None:
    """Show a run's ledger: calls, tokens and cost by kind of prompt."""
    from netcog.cli import money
    from netcog.store.ledger import spending_of, total_cost
    from netcog.store.runfile import RunFile

    with RunFile.open(default_storage().folder_of(name)) as file:
        spending = spending_of(file)
    if as_json:
        say_json({"cost_usd": total_cost(spending), "lines": list(map(asdict, spending))})
    else:
        money.report_spending(spending)


def replay(name: RunName, as_json: AsJson = False, plugin: Plugins = None) -> None:
    """Rebuild a run and its waves from the recorded replies, with no endpoint, and verify them."""
    from netcog.checks.replay import replay_run
    from netcog.cli.terminal import progress_bar

    with progress_bar(f"Replaying {name}") as show:
        result = replay_run(default_storage(), name, show)
    if as_json:
        say_json(asdict(result) | {"verified": True})
        return
    say(f"Verified {name} to step {result.step}, at {result.checkpoints} checkpoints.")
    say_table(
        [("state hash", result.state_hash), *((f"wave {w}", s) for w, s in result.waves.items())]
    )


@with_flags("factory", model_flags)
def doctor(factory: "MindFactory", as_json: AsJson = False) -> None:
    """Try a model with about 65 short calls. Say what works, and which tie form to use."""
    from netcog.checks.doctor import examine

    findings = []
    for finding in examine(factory):
        findings.append(finding)
        if not as_json:
            verdict = "ok" if finding.works else "FAILED" if finding.is_needed else "no"
            say(f"{verdict:<8}{finding.check:<20}{finding.detail}")
    failed = [finding for finding in findings if finding.is_needed and not finding.works]
    if as_json:
        say_json({"works": not failed, "findings": list(map(asdict, findings))})
    if failed:
        raise NetcogError(f"The {failed[0].check} failed: {failed[0].detail}")
