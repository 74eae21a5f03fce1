"""Doing one job, with every call to an endpoint relayed through the coordinator."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from netcog.core.errors import MindStoppedError
from netcog.core.loading import Shipment
from netcog.experiment.execution import messages
from netcog.experiment.execution.jobs import SettledMinds, perform
from netcog.experiment.execution.messages import JobResult, Message, Order
from netcog.memory.embedding import Embedder
from netcog.minds.llm.calls import Charge, Completion, ReplyBook, Request
from netcog.minds.llm.chat import Completer, Keep
from netcog.minds.llm.embedder import EndpointEmbedder
from netcog.minds.settings import LOCAL_EMBEDDER, Choices, MindSettings
from netcog.store.storage import Storage
from netcog_analysis.base.errors import NetcogError

Line = Callable[[Message], Any]
"""Sends a message and waits for the reply. Any number of threads may call it at once."""

_SECONDS_BETWEEN_REPORTS = 0.5


class ToldToStopError(MindStoppedError):
    """The experiment is stopping, through no fault of this job."""


def work(storage: Storage, order: Order, line: Line) -> JobResult:
    """Do one job. It never raises: a failure is returned, with the stage at which it happened."""
    stage, report_at, receipts = "", 0.0, list[str]()

    def ask(message: Message) -> Any:
        reply = line(message)
        if isinstance(reply, messages.Stop):
            raise ToldToStopError(reply.reason)
        return reply

    def report(now_at: str, share: float) -> None:
        nonlocal stage, report_at
        stage = now_at
        if time.monotonic() >= report_at:
            report_at = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            ask(messages.Progress(order.label, stage, share))

    if order.versions != (here := messages.versions()):
        return JobResult(
            "failed", f"The worker has {here}, not {order.versions}. Install the same."
        )
    try:
        perform(storage, order.job, _RelayedAccess(order, ask, receipts), report)
    except ToldToStopError as error:
        return JobResult("unfinished", str(error), tuple(receipts))
    except Exception as error:  # noqa: BLE001 - one job's fault must not end the others
        cause = str(error) if isinstance(error, NetcogError) else repr(error)
        return JobResult("failed", f"At {stage}: {cause}", tuple(receipts))
    return JobResult("done", "", tuple(receipts))


def work_elsewhere(storage: Storage, shipment: Shipment, line: Line) -> JobResult:
    """`work` for another process. It loads the plug-ins, and sends warnings to the coordinator."""
    try:
        order = cast(Order, shipment.open())
    except NetcogError as error:
        return JobResult("failed", str(error))
    own_thread = threading.get_ident()

    class Relay(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == own_thread:
                line(
                    messages.Notice(
                        f"{order.label.removesuffix('-burn-in')}: {record.getMessage()}"
                    )
                )

    logger, relay = logging.getLogger("netcog"), Relay()
    logger.addHandler(relay)
    try:
        return work(storage, order, line)
    finally:
        logger.removeHandler(relay)


class _RelayedAccess(SettledMinds):
    def __init__(self, order: Order, ask: Line, receipts: list[str]) -> None:
        super().__init__(Choices.model_validate(order.limits))
        self.order, self.ask, self.receipts = order, ask, receipts

    def chat(self, settings: MindSettings, book: ReplyBook) -> Completer:
        if settings.provider != "openai":
            return super().chat(settings, book)
        return _RelayedChat(self, settings, book)

    def embedder(self, name: str, book: ReplyBook) -> Embedder:
        if name == LOCAL_EMBEDDER:
            return super().embedder(name, book)
        return _RelayedEmbedder(name, book, self.ask)


class _RelayedChat:
    """Records each reply and its cost in the run, so that the run stands alone and replays."""

    def __init__(self, factory: _RelayedAccess, settings: MindSettings, book: ReplyBook) -> None:
        self._factory, self._book, order = factory, book, factory.order
        self._settings = replace(settings, prompts={}, folder_prompts={})
        self._price = order.prices.get(settings.name)
        self._stopped: MindStoppedError | None = None
        if self._price not in (None, book.price_of(settings.name)):
            book.set_price(settings.name, order.prices[settings.name])

    def complete(self, request: Request, purpose: str, step: int, keep: Keep) -> Completion:
        if self._stopped:
            raise self._stopped
        call = messages.ChatCall(self._factory.order.label, self._settings, request, purpose, step)
        reply: messages.ChatReply = self._factory.ask(call)
        replies, fault = keep(reply.completion, reply.usage)
        cost = self._price.of(reply.usage) if self._price else None
        charge = Charge(self._settings.name, purpose, reply.usage, cost, fault)
        self._book.record(charge, replies, step)
        self._factory.receipts.append(reply.receipt)
        return reply.completion

    def stop(self, error: MindStoppedError) -> None:
        self._stopped = error


class _RelayedEmbedder(EndpointEmbedder):
    def __init__(self, name: str, book: ReplyBook, ask: Line) -> None:
        super().__init__(name, book, None)
        self.only_replays, self._ask = False, ask

    def buy(self, batch: dict[str, str]) -> None:
        vectors = self._ask(messages.EmbeddingCall(self.name, list(batch.values())))
        self._book.record(None, dict(zip(batch, vectors, strict=True)), 0)
