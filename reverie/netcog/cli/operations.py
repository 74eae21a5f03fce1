"""What the command line and the prompt both do, and how they report it."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from netcog.cli.act_reports import report_removal_or_closure
from netcog.cli.terminal import dollars, progress_bar, say, say_table, warn
from netcog.core.errors import MindStoppedError, PluginError
from netcog.core.registry import Stamp
from netcog.minds.factory import MindFactory
from netcog.store.forks import left_a_shock_behind
from netcog.store.imported import import_of
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from netcog.store.status import status_of
from netcog.store.storage import Storage
from netcog.survey.controls import plan_controls
from netcog.survey.plan import WavePlan
from netcog.survey.request import WaveRequest
from netcog.survey.runner import WaveResult, survey_run
from netcog.town.map.tiles import building_of
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.vocabulary import RULES, parts_of_mind


def describe_mind(name: str) -> str:
    if name == RULES:
        return f"{name} (an agent-based model, not a language model)"
    plugins, base = parts_of_mind(name)
    return (
        f"{name} (a plug-in around the rules, which are no language model)"
        if plugins and base == RULES
        else name
    )


def step(run: LiveRun, steps: int) -> None:
    taken = count(1)
    try:
        with progress_bar(f"Stepping {run.name}") as show:
            run.advance(steps, lambda: show(next(taken), steps))
    except (KeyboardInterrupt, MindStoppedError, PluginError):
        warn(f"Stopped at step {run.file.checkpoint().step}, and saved.")
        raise


def check_lived_on_replies(run: str, failed_kinds: Sequence[str]) -> None:
    if failed_kinds:
        raise NetcogError(
            f"{run} is saved, but its town lived on fallbacks for every question of the kind "
            f"{', '.join(failed_kinds)}. Try 'netcog doctor' before you rely on it."
        )


def check_answered(result: WaveResult) -> None:
    if result.failed_instruments:
        raise NetcogError(
            f"The wave '{result.wave}' is saved, but has no answer at all to "
            f"{', '.join(result.failed_instruments)}. Mend the cause, then use --retry-failed."
        )


def survey(
    storage: Storage, run: str, wave: str, request: WaveRequest | WavePlan, factory: MindFactory
) -> WaveResult:
    try:
        with progress_bar(f"Surveying {run}") as show:
            return survey_run(storage, run, wave, request, factory, on_progress=show)
    except (KeyboardInterrupt, MindStoppedError):
        warn(f"The wave '{wave}' is not finished. The same command goes on with it.")
        raise


def controls(
    storage: Storage,
    run: str,
    wave: str,
    names: Sequence[str],
    factory: MindFactory,
    *,
    estimate: bool,
) -> None:
    planned = plan_controls(storage, run, wave, names, factory)
    if estimate:
        from netcog.checks.estimate import estimate_waves
        from netcog.cli import money

        money.report_estimate(estimate_waves(storage, run, filter(None, planned.values()), factory))
        return
    for name, plan in planned.items():
        if plan is None:
            say(f"The wave '{name}' is there already.")
        else:
            report_wave(survey(storage, run, name, plan, factory))


def report_mind(run: LiveRun) -> None:
    config, factory = run.world.config, run.factory
    say(f"Mind: {describe_mind(config.mind.name)}")
    if not config.mind.model:
        return
    price = factory.price_of(config.mind.name, run.file.book)
    temperature = config.mind.temperature
    rates = price and f"${price.tokens_in:g} in and ${price.tokens_out:g} out, a million tokens"
    details = {
        "temperature": "the server's default" if temperature is None else temperature,
        "context": f"{config.mind.context_tokens:,} tokens",
        "concurrency": factory.choices.concurrency,
        "embedder": config.embedder,
        "own prompts": ", ".join(config.mind.overrides) or "none",
        "price": rates or "unknown ('budget price IN OUT' sets it)",
    }
    say_table((f"  {key}", value) for key, value in details.items())


def report_position(storage: Storage, run: str) -> None:
    status = status_of(storage, run)
    talks = status["conversations"]
    isolated = f" Isolated: {', '.join(status['isolated'])}." if status["isolated"] else ""
    say(
        f"{run} is at step {status['step']} ({status['sim_time']}), with "
        f"{talks} conversation{'s' * (talks != 1)} so far. Mind: {status['mind']}.{isolated}"
    )
    if status["model_calls"]:
        calls, cost = status["model_calls"], dollars(status["cost_usd"])
        say(f"So far: {calls:,} model calls, cost {cost}, {status['fallbacks']} fallbacks.")


def report_origin(storage: Storage, run: str) -> None:
    """Says so when a fork leaves behind a shock given at that very step, or is an import."""
    if left_a_shock_behind(storage, run):
        warn(f"Note: {run} starts from just before the shock that its parent had at that step.")
    if (status := status_of(storage, run))["parent"] in storage.smallville_names():
        warn(f"Note: {run} was imported from the Smallville folder {status['parent']}.")
        report_doubts(storage, run)


def report_doubts(storage: Storage, run: str) -> None:
    with RunFile.open(storage.folder_of(run)) as file:
        imported = import_of(file)
    for doubt in imported.doubts if imported else ():
        warn(f"Note: {doubt}")


def report_status(status: Mapping[str, Any]) -> None:
    readable = {
        **status,
        "parent": parent_of(status),
        "mind": describe_mind(status["mind"]),
        "plugins": ", ".join(str(Stamp(**one)) for one in status["plugins"]) or "none",
        "cost_usd": dollars(status["cost_usd"]),
        "isolated": ", ".join(status["isolated"]) or "nobody",
        "removed": ", ".join(status["removed"]) or "nobody",
        "closed": ", ".join(dict.fromkeys(map(building_of, status["closed"]))) or "nothing",
        "waves": ", ".join(f"{wave} (step {at})" for wave, at in status["waves"].items()) or "none",
    }
    say_table((key, value) for key, value in readable.items() if key != "parent_step")


def parent_of(status: Mapping[str, Any]) -> str:
    at = "" if status["parent_step"] is None else f"@{status['parent_step']}"
    return f"{status['parent']}{at}"


def report_wave(result: WaveResult) -> None:
    """Ends in an error if an instrument got no answer at all."""
    say(
        f"Wave '{result.wave}' at step {result.step}: {result.n_rows:,} rows, "
        f"{result.n_fail_safe:,} of them failed. Mind: {result.mind}.\n  {result.path}"
    )
    if reading := result.reading_check:
        verdict = "passed" if reading.passed else "FAILED"
        say(f"Reading check, in the {reading.tie_form} form: {verdict} ({reading}).")
    if result.is_sampled:
        say(
            f"It is a sample, with {result.n_respondents} respondents. 'netcog analyze' weights "
            "the scores; plain means of these rows would mislead."
        )
    if result.n_failed_questions:
        say(
            f"{result.n_failed_questions} of {result.n_questions} questions got no usable answer. "
            "--retry-failed asks those again."
        )
    check_answered(result)


def report_shock(record: Mapping[str, Any]) -> None:
    if "agents_unshocked" not in record:
        report_removal_or_closure(record)
        return
    for name in record["agents_unshocked"]:
        say(f"Released {name} at step {record['step']}.")
    if "target_agent" not in record:
        return
    effect = "starts no" if record["mode"] == "initiate_only" else "has no"
    say(
        f"Isolated {record['target_agent']} at step {record['step']} (degree "
        f"{record['target_degree']}, betweenness {record['target_betweenness']:.3f}), "
        f"who {effect} new conversations from now on."
    )
    if record["tied_candidates"]:
        tied = ", ".join(record["tied_candidates"])
        say(f"The top {record['selection_criterion']} was tied: {tied}.")
