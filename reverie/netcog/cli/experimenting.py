"""Showing an experiment: its estimate, its progress and how it ended."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

import typer

from netcog.cli.operations import describe_mind
from netcog.cli.terminal import dollars, plain, rich_progress, say, say_json, warn
from netcog.experiment.coordinator import Watcher, analyse_experiment, run_experiment
from netcog.experiment.execution.local import usable_cores
from netcog.experiment.execution.messages import JobResult, Progress
from netcog.experiment.preparing import Experiment
from netcog.experiment.protocols.layout import Slot
from netcog.experiment.protocols.schema import Replicated
from netcog.experiment.results import Summary
from netcog.store.storage import Storage


def estimate(experiment: Experiment, *, as_json: bool) -> None:
    from netcog.cli import money
    from netcog.experiment.forecast import forecast

    ahead = forecast(experiment)
    if as_json:
        say_json(asdict(ahead))
        return
    say(_outline(experiment))
    for mind in ahead.minds:
        money.report_estimate(mind)
    say(f"Still to do: {ahead.calls:,} model calls, cost {dollars(ahead.cost_usd)}.")
    if ahead.spent_usd != 0:
        say(f"Spent so far: {dollars(ahead.spent_usd)}.")
    if ahead.smallest_p and ahead.smallest_p_holm:
        say(
            "The smallest p that this design can reach is "
            f"{ahead.smallest_p:.3g}, and {ahead.smallest_p_holm:.3g} after Holm's correction."
            + f" So no test could reject at 0.05: that takes {ahead.fewest_replicates} replicates."
            * (ahead.smallest_p_holm > 0.05)
        )


def run(experiment: Experiment, jobs: int | None, scheduler: str | None, *, as_json: bool) -> None:
    try:
        with _watching(experiment) as watcher:
            summary = run_experiment(
                experiment, jobs=jobs or usable_cores(), scheduler=scheduler, watcher=watcher
            )
    except KeyboardInterrupt:
        warn(f"Stopped, with nothing lost. To go on: netcog experiment --name {experiment.name}")
        raise
    if as_json:
        paths = {"folder": str(summary.folder), "read": list(map(str, summary.read))}
        say_json(asdict(summary) | paths)
    else:
        _report(summary)
    for reason in dict.fromkeys(summary.unfinished.values()):
        warn(f"Error: {len(summary.unfinished)} of {summary.n_jobs} are unfinished. {reason}")
    for job, problem in summary.failed.items():
        warn(f"Error: {job} failed. {problem}")
    if summary.failed or summary.unfinished:
        warn(f"To do what is missing: netcog experiment --name {summary.name}")
        raise typer.Exit(1)


def analyse(storage: Storage, name: str) -> Summary:
    _report(summary := analyse_experiment(storage, name))
    if left_out := summary.failed | summary.unfinished:
        warn(f"Note: {len(left_out)} of {summary.n_jobs} are left out. {min(left_out.values())}")
        warn(f"To do what is missing: netcog experiment --name {name}")
    return summary


def _report(summary: Summary) -> None:
    say()
    for sentence in summary.findings:
        say(sentence)
    if summary.model_calls:
        say(f"So far: {summary.model_calls:,} model calls, cost {dollars(summary.cost_usd)}.")
    say(f"\nThe results are in {summary.folder}")
    for place, path in enumerate(summary.read):
        say(f"  {'Then:      ' if place else 'Read first:'} {path}")


def _outline(experiment: Experiment) -> str:
    protocol, slots = experiment.protocol, experiment.layout.slots
    size = f"{len(experiment.layout.runs)} runs"
    if isinstance(protocol, Replicated):
        size = f"{protocol.n_replicates} replicate{'s' * (protocol.n_replicates > 1)}"
        size += "" if protocol.is_single_arm else f" of {', '.join(protocol.chosen_arms)}"
        if (conditions := sum(len(slot.surveyed) for slot in slots if slot.number == 1)) > 1:
            size += f", in {conditions} conditions"
    minds = dict.fromkeys(describe_mind(slot.origin.config.mind.name) for slot in slots)
    return f"Experiment {experiment.name}: {size}. Mind: {', '.join(minds)}."


@contextmanager
def _watching(experiment: Experiment) -> Iterator[Watcher]:
    """Show progress: bars on a terminal, and plain lines elsewhere."""
    total = len(experiment.layout.slots)
    shares: dict[str, float] = {}
    finished = 0

    def announce(pending: list[Slot]) -> None:
        nonlocal finished
        finished = total - len(pending)
        warn(_outline(experiment))
        if description := experiment.record.protocol.get("description"):
            warn(description)
        for one in experiment.record.amendments[::-1][: experiment.n_new_amendments][::-1]:
            warn(f"Amended: {one['key']} is now {one['to']} (it was {one['from'] or 'not set'}).")
        if finished:
            warn(f"{finished} of {total} were finished already.")
        if is_drawn:
            bars.start()

    def advance(progress: Progress) -> None:
        shares[progress.label] = progress.share
        if progress.label not in tasks:
            tasks[progress.label] = bars.add_task("", total=1)
        bars.update(
            tasks[progress.label], description=plain(progress.stage), completed=progress.share
        )
        bars.update(whole, completed=finished + sum(list(shares.values())))

    def conclude(slot: Slot, outcome: JobResult) -> None:
        nonlocal finished
        finished, label = finished + 1, slot.job.root.run
        shares.pop(label, None)
        if label in tasks:
            bars.update(tasks[label], visible=False)
        if not is_drawn and outcome.status != "unfinished":
            warn(f"[{finished}/{total}] {label.removesuffix('-burn-in')}: {outcome.status}")

    bars, is_drawn = rich_progress(with_counts=False), sys.stderr.isatty()
    whole = bars.add_task(plain(experiment.name), total=total)
    tasks = {"": whole}
    try:
        yield Watcher(announce, advance, conclude)
    finally:
        if is_drawn:
            bars.stop()
