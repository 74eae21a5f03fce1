"""Workers of a Dask cluster. They share no disk with us, so runs travel there and back."""

import logging
import pickle
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

from netcog.core.loading import Shipment
from netcog.experiment.execution import messages
from netcog.experiment.execution.gateway import Gateway
from netcog.experiment.execution.local import Finished
from netcog.experiment.execution.messages import JobResult, Message, Order
from netcog.experiment.execution.worker import work_elsewhere
from netcog.store.storage import Storage
from netcog.store.transfer import pack, unpack
from netcog_analysis.base.errors import NetcogError

try:
    import distributed
except ImportError as error:
    raise NetcogError(
        "--scheduler needs the extra 'cluster'. In the clone: uv sync --extra cluster, or "
        "pip install '.[cluster]'"
    ) from error

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.25
_PATIENCE_SECONDS = 60
_SCHEDULER_LOST = "The connection to the Dask scheduler was lost."
_log = logging.getLogger(__name__)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NetcogError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Start one with 'dask "
            "scheduler', and give the address that it prints, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        yield client


def on_cluster(
    client: Any, storage: Storage, orders: Sequence[Order], gateway: Gateway
) -> Finished:
    """Run the jobs on Dask. If a worker dies, the scheduler gives its job to another."""
    channel, left = f"netcog-{uuid.uuid4().hex}", {}
    with _serving(client, channel, gateway):
        for order in orders:
            parcel = pack(storage, order.job.runs)
            arguments = (Shipment.of(order), order.job.runs, parcel, channel)
            left[client.submit(_work, *arguments, pure=False)] = order
        had_workers = True
        while left:
            for future in [future for future in left if future.done()]:
                order = left.pop(future)
                yield order, _brought_home(storage, order, future)
                future.release()
            has_workers = not left or _has_workers(client)
            if not has_workers and (reason := gateway.stopped):
                yield from ((order, JobResult("unfinished", reason)) for order in left.values())
                return
            if had_workers and not has_workers:
                _log.warning("Waiting for a worker. Start one with 'dask worker', or press Ctrl-C.")
            had_workers = has_workers
            time.sleep(_POLL_SECONDS)


def _has_workers(client: Any) -> bool:
    with suppress(OSError):
        return client.status == "running" and bool(client.nthreads())
    return False


def _brought_home(storage: Storage, order: Order, future: Any) -> JobResult:
    if future.cancelled():
        return JobResult("unfinished", _SCHEDULER_LOST)
    try:
        result: tuple[JobResult, bytes] = future.result()
        outcome, parcel = result
        unpack(storage, parcel, order.job.runs)
    except Exception as error:  # noqa: BLE001 - anything may go wrong on a worker
        cause = str(error) if isinstance(error, NetcogError) else f"The cluster gave {error!r}."
        return JobResult("failed", cause)
    return outcome


@contextmanager
def _serving(client: Any, channel: str, gateway: Gateway) -> Iterator[None]:
    """Messages go through queues on the scheduler, which both sides can reach."""
    inbox = distributed.Queue(channel, client)
    pulse = distributed.Variable(channel, client)
    outboxes: dict[str, Any] = {}
    is_over = threading.Event()

    def answer(outbox: Any, message: Message) -> None:
        outbox.put(pickle.dumps(gateway.handle(message)))

    def serve() -> None:
        beat_at = 0.0
        with ThreadPoolExecutor(gateway.concurrency) as calls:
            while not is_over.is_set():
                if time.monotonic() >= beat_at:
                    pulse.set(beat_at := time.monotonic() + _PATIENCE_SECONDS / 10)
                with suppress(TimeoutError):
                    sender, payload = inbox.get(timeout=_POLL_SECONDS)
                    if sender not in outboxes:
                        outboxes[sender] = distributed.Queue(sender, client)
                    message = pickle.loads(payload)
                    # Progress must not queue behind slow calls.
                    if isinstance(message, messages.Progress | messages.Notice):
                        answer(outboxes[sender], message)
                    else:
                        calls.submit(answer, outboxes[sender], message)

    def serve_or_stop() -> None:
        try:
            serve()
        except Exception:  # noqa: BLE001 - Dask has many ways of saying so
            gateway.stop(_SCHEDULER_LOST)

    (server := threading.Thread(target=serve_or_stop, daemon=True)).start()
    try:
        yield
    finally:
        is_over.set()
        server.join()
        for queue in (inbox, *outboxes.values()):
            queue.close()
        pulse.delete()


def _work(order: Shipment, runs: list[str], parcel: bytes, channel: str) -> tuple[JobResult, bytes]:
    client = distributed.get_client()
    inbox, pulse = distributed.Queue(channel, client), distributed.Variable(channel, client)
    idle: SimpleQueue[Any] = SimpleQueue()

    def line(message: Message) -> Any:
        try:
            outbox = idle.get_nowait()
        except Empty:
            outbox = distributed.Queue(f"{channel}-{uuid.uuid4().hex}", client)
        inbox.put([outbox.name, pickle.dumps(message)])
        last_beat = None
        while True:
            with suppress(TimeoutError):
                reply = pickle.loads(outbox.get(timeout=_PATIENCE_SECONDS))
                idle.put(outbox)
                return reply
            # A model may be slow, but a coordinator that was killed will never answer.
            beat = last_beat
            with suppress(TimeoutError):
                beat = pulse.get(timeout=1)
            if beat == last_beat:
                return messages.Stop("The coordinator has gone.")
            last_beat = beat

    with TemporaryDirectory(dir=distributed.get_worker().local_directory) as folder:
        storage = Storage.at(folder)
        unpack(storage, parcel, runs)
        try:
            return work_elsewhere(storage, order, line), pack(storage, runs)
        finally:
            while not idle.empty():
                idle.get().close()
