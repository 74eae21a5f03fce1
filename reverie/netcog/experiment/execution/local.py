"""Workers on this machine, which write straight into the storage."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from multiprocessing.connection import Client, Connection, Listener
from queue import Empty, SimpleQueue
from types import ModuleType
from typing import Any, TypeVar

from netcog.core.loading import Shipment
from netcog.experiment.execution.gateway import Gateway
from netcog.experiment.execution.messages import JobResult, Message, Order
from netcog.experiment.execution.worker import work, work_elsewhere
from netcog.store.open_files import open_file_limit
from netcog.store.storage import Storage

T = TypeVar("T")
Finished = Generator[tuple[Order, JobResult], None, None]

_MOST_POOLS = 3
_OTHER_FILES, _FILES_OF_A_WORKER = 80, 4
_WAITING_CONNECTIONS = 1024


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_this_process(storage: Storage, orders: Sequence[Order], gateway: Gateway) -> Finished:
    for order in orders:
        yield order, work(storage, order, gateway.handle)


def in_processes(
    count: int, storage: Storage, orders: Sequence[Order], gateway: Gateway
) -> Finished:
    """Run the jobs in processes. A dead worker breaks its pool, so a new pool does the rest."""
    left = {order.label: order for order in orders}
    # Each line from a worker is an open file here, and so is each call to the endpoint.
    spare = open_file_limit() - gateway.concurrency - _OTHER_FILES
    lines = max(1, spare // count - _FILES_OF_A_WORKER)
    with _listening(gateway) as address:
        for _ in range(_MOST_POOLS):
            with process_pool(min(count, len(left))) as pool, suppress(BrokenProcessPool):
                futures = {
                    pool.submit(_work, storage, Shipment.of(one), address, lines): one
                    for one in left.values()
                }
                for future in as_completed(futures):
                    outcome = future.result()
                    yield left.pop(futures[future].label), outcome
            if not left:
                return
    problem = f"Worker processes died {_MOST_POOLS} times. If memory ran out, lower --jobs."
    yield from ((order, JobResult("failed", problem)) for order in left.values())


@contextmanager
def process_pool(count: int) -> Iterator[ProcessPoolExecutor]:
    # Forking is not safe here, since the coordinator has threads.
    pool = _Pool(count, multiprocessing.get_context("spawn"), _become_a_worker)
    try:
        yield pool
    except BaseException:
        # Runs survive any crash, so whoever is in a hurry need not wait for them.
        for child in multiprocessing.active_children():
            child.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


class _Pool(ProcessPoolExecutor):
    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Hide `__main__` while submitting, or a new process would run the user's script again."""
        main = sys.modules["__main__"]
        sys.modules["__main__"] = ModuleType("__main__")
        try:
            return super().submit(fn, *args, **kwargs)
        finally:
            sys.modules["__main__"] = main


def _become_a_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The coordinator hears Ctrl-C, and says when.

    def end_with_the_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_the_parent, daemon=True).start()


def _work(storage: Storage, order: Shipment, address: Any, most_lines: int) -> JobResult:
    idle: SimpleQueue[Connection] = SimpleQueue()
    free = threading.Semaphore(most_lines)

    def line(message: Message) -> Any:
        with free:
            try:
                connection = idle.get_nowait()
            except Empty:
                connection = Client(address, authkey=multiprocessing.current_process().authkey)
            connection.send(message)
            reply = connection.recv()
            idle.put(connection)
        return reply

    try:
        return work_elsewhere(storage, order, line)
    finally:
        while not idle.empty():
            idle.get().close()


@contextmanager
def _listening(gateway: Gateway) -> Iterator[Any]:
    """Listen for our own workers only, on a socket file or a named pipe and never the network."""
    authkey, is_over = multiprocessing.current_process().authkey, threading.Event()

    def serve(connection: Connection) -> None:
        with connection, suppress(EOFError, OSError):
            while True:
                connection.send(gateway.handle(connection.recv()))

    def accept() -> None:
        while not is_over.is_set():
            with suppress(EOFError, OSError, multiprocessing.AuthenticationError):
                threading.Thread(target=serve, args=(listener.accept(),), daemon=True).start()

    with Listener(backlog=_WAITING_CONNECTIONS, authkey=authkey) as listener:
        (acceptor := threading.Thread(target=accept, daemon=True)).start()
        try:
            yield listener.address
        finally:
            is_over.set()
            Client(listener.address).close()  # Wakes the acceptor.
            acceptor.join()
