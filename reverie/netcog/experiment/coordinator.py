"""Running an experiment to its results. Running it again finishes what is missing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial

from netcog.experiment.as_designed import NOT_RUN
from netcog.experiment.execution import local, messages
from netcog.experiment.execution.gateway import Gateway
from netcog.experiment.execution.messages import JobResult, Order
from netcog.experiment.preparing import Experiment, prepare
from netcog.experiment.protocols import record as records
from netcog.experiment.protocols.layout import Slot
from netcog.experiment.results import Summary, results_for
from netcog.minds.factory import MindFactory
from netcog.minds.settings import Choices
from netcog.store import transfer
from netcog.store.interrupts import deferred_interrupt
from netcog.store.storage import Storage
from netcog_analysis.base.errors import NetcogError

Executor = Callable[[Storage, Sequence[Order], Gateway], local.Finished]


@dataclass(frozen=True)
class Watcher:
    on_start: Callable[[list[Slot]], None] = field(default=lambda pending: None)
    on_progress: Callable[[messages.Progress], None] = field(default=lambda progress: None)
    on_outcome: Callable[[Slot, JobResult], None] = field(default=lambda slot, outcome: None)


def run_experiment(
    experiment: Experiment,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    watcher: Watcher | None = None,
    with_report: bool = True,
) -> Summary:
    """Writes the results of whatever is finished, also when it is stopped or a job fails."""
    storage, watcher = experiment.storage, watcher or Watcher()
    with ExitStack() as stack:
        if is_begun := experiment.folder.exists():
            stack.enter_context(records.holding(storage, experiment.name))
            transfer.recover(storage, experiment.layout.runs)
        if pending := experiment.pending():
            records.check_unchanged(
                experiment.record, experiment.layout.inputs(), messages.versions()
            )
            _check_endpoint(experiment)
        execute = stack.enter_context(
            _executor(min(jobs, len(pending)), scheduler if pending else None)
        )
        if is_begun:
            experiment.record.write(experiment.folder)
        else:
            with storage.creating(experiment.name) as draft:
                experiment.record.write(draft)
            stack.enter_context(records.holding(storage, experiment.name))

        watcher.on_start(pending)
        results = results_for(experiment, with_report=with_report)
        is_interrupted = stack.enter_context(deferred_interrupt())
        for slot, outcome in _outcomes(experiment, pending, execute, watcher, is_interrupted):
            watcher.on_outcome(slot, results.take(slot, outcome))
        return results.write()


def analyse_experiment(storage: Storage, name: str) -> Summary:
    """Write the tables, figures and report again, from the jobs that are finished."""
    source = records.saved_source(storage, name)
    assert source is not None
    experiment = prepare(storage, name, source, Choices())
    with records.holding(storage, name):
        results = results_for(experiment, with_report=True)
        for slot in experiment.pending():
            results.take(slot, JobResult("unfinished", NOT_RUN))
        return results.write()


def _check_endpoint(experiment: Experiment) -> None:
    paid = [*experiment.layout.paid_minds, *experiment.layout.paid_embedders]
    unpriced = [name for name in paid if name not in experiment.prices]
    if unpriced and "max_cost" in experiment.protocol.budget:
        raise NetcogError(
            f"The price of {unpriced[0]} is not known, so max_cost cannot be kept. Give price_in "
            f'and price_out, in US dollars a million tokens, under [prices."{unpriced[0]}"] or as '
            "flags; or limit max_calls instead."
        )
    if paid:
        MindFactory(Choices(base_url=experiment.base_url)).endpoint.close()


@contextmanager
def _executor(jobs: int, scheduler: str | None) -> Iterator[Executor]:
    if scheduler is None:
        yield partial(local.in_processes, jobs) if jobs > 1 else local.in_this_process
        return
    from netcog.experiment.execution import cluster

    with cluster.connected(scheduler) as client:
        yield partial(cluster.on_cluster, client)


def _outcomes(
    experiment: Experiment,
    pending: list[Slot],
    execute: Executor,
    watcher: Watcher,
    is_interrupted: Callable[[], bool],
) -> Iterator[tuple[Slot, JobResult]]:
    storage, limits, prices = experiment.storage, experiment.protocol.budget, experiment.prices
    slots, versions = {}, messages.versions()
    for slot in pending:
        try:
            _found(storage, slot)
        except NetcogError as error:
            yield slot, JobResult("failed", str(error))
        else:
            slots[slot.job.root.run] = slot
    # The coordinator alone keeps the budget.
    for_workers = {
        key: value for key, value in limits.items() if key not in ("max_cost", "max_calls")
    }
    orders = [Order(slot.job, for_workers, prices, versions) for slot in slots.values()]
    if not orders:
        return
    with (
        experiment.gateway(watcher.on_progress, is_interrupted) as gateway,
        closing(execute(storage, orders, gateway)) as finished,
    ):
        for order, outcome in finished:
            gateway.release(outcome.receipts)
            yield slots[order.label], outcome


def _found(storage: Storage, slot: Slot) -> None:
    """Create a job's first run on this machine, so that a worker needs none of the user's towns."""
    root, *forks = slot.job.runs
    if storage.has_run(root):
        return
    if orphans := list(filter(storage.has_run, forks)):
        raise NetcogError(
            f"The run '{root}' is gone, and a new one need not match its forks. Restore it, or "
            f"delete {', '.join(orphans)} too."
        )
    slot.origin.make(storage, root)
