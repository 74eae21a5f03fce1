"""The one door to the endpoint, so that the budget and the concurrency hold across all workers.

Each reply is kept here until the run that asked for it is safely in storage. A job whose worker
died is simply done again, and gets the same replies for nothing.
"""

import logging
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from netcog.core.codec import decode, encode
from netcog.core.errors import MindStoppedError
from netcog.experiment.execution import messages
from netcog.minds.factory import MindFactory
from netcog.minds.interface import Question, Reply
from netcog.minds.llm.budget import BudgetReachedError
from netcog.minds.llm.calls import Completion, Price, Usage
from netcog.minds.llm.chat import Completer
from netcog.minds.settings import Choices, MindSettings
from netcog.store.ledger import open_calls, spending_of
from netcog_analysis.base.errors import NetcogError

INTERRUPTED = "It was interrupted."
_log = logging.getLogger(__name__)


class Gateway:
    def __init__(
        self,
        folder: Path,
        choices: Choices,
        prices: Mapping[str, Price],
        on_progress: Callable[[messages.Progress], None],
        is_interrupted: Callable[[], bool],
    ) -> None:
        self.concurrency = choices.concurrency
        self._calls, self._factory = open_calls(folder), MindFactory(choices)
        self._on_progress, self._is_interrupted = on_progress, is_interrupted
        self._stopped: str | None = None
        self._chats: dict[str, Completer] = {}
        self._lock, self._slots = threading.Lock(), threading.Semaphore(choices.concurrency)
        for mind, price in prices.items():
            self._calls.book.set_price(mind, price)
        # The budget is the whole experiment's, however many commands it takes.
        spent, budget = spending_of(self._calls), self._factory.budget
        budget.calls = sum(line.calls for line in spent)
        budget.cost = sum(line.cost_usd or 0 for line in spent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(INTERRUPTED)
        for _slot in range(self.concurrency):  # Calls in flight are paid for, so they are awaited.
            self._slots.acquire()
        self._factory.close()
        self._calls.close()

    @property
    def stopped(self) -> str | None:
        """Why the experiment is stopping, if it is."""
        if self._is_interrupted():
            self.stop(INTERRUPTED)
        return self._stopped

    def stop(self, reason: str) -> None:
        with self._lock:
            self._stopped = self._stopped or reason
            for chat in self._chats.values():
                chat.stop(MindStoppedError(self._stopped))

    def handle(self, message: messages.Message) -> Any:
        if isinstance(message, messages.Notice):
            return _log.warning("%s", message.text)
        if reason := self.stopped:
            return messages.Stop(reason)
        if isinstance(message, messages.Progress):
            return self._on_progress(message)
        try:
            with self._slots:
                if isinstance(message, messages.ChatCall):
                    return self._complete(message)
                embedder = self._factory.embedder(message.embedder, self._calls.book)
                return [row.astype("int8").tobytes() for row in embedder.embed(message.texts)]
        except BudgetReachedError as error:
            self.stop(
                f"The budget is used up: {error.spent}. Every reply that was paid for is kept. "
                f"Run it again with a larger {error.flag}."
            )
        except Exception as error:  # noqa: BLE001 - a worker is waiting, and must get a reply
            self.stop(str(error) if isinstance(error, NetcogError) else repr(error))
        return messages.Stop(self._stopped or INTERRUPTED)

    def ask(self, settings: MindSettings, question: Question[Reply]) -> Reply:
        """Ask a question for the experiment itself. A recorded reply needs no key or budget."""
        book = self._calls.book
        with (
            suppress(MindStoppedError),
            closing(MindFactory(is_offline=True).mind(settings, book)) as mind,
        ):
            return mind.ask(question).result()
        with closing(self._factory.mind(settings, book)) as mind:
            return mind.ask(question).result()

    def release(self, receipts: Collection[str]) -> None:
        """Forget replies that a run has now stored, so that it can ask the bad ones again."""
        with self._calls.transaction() as connection:
            sql = "DELETE FROM replies WHERE request = ?"
            connection.executemany(sql, ((receipt,) for receipt in receipts))

    def _complete(self, call: messages.ChatCall) -> messages.ChatReply:
        # The caps are left out, because an amendment may raise them.
        asked = asdict(call.request) | {"max_tokens": None, "spare_tokens": None}
        key = f"{call.label}/{sha256(repr((call.settings, asked)).encode()).hexdigest()}"

        def keep(completion: Completion, usage: Usage) -> tuple[dict[str, bytes], None]:
            return {key: encode(messages.ChatReply(completion, usage, key))}, None

        book = self._calls.book
        if book.find(key) is None:
            self._chat_for(call.settings).complete(call.request, call.purpose, call.step, keep)
        return decode(messages.ChatReply, book.find(key) or b"")

    def _chat_for(self, settings: MindSettings) -> Completer:
        with self._lock:
            if self._stopped:
                raise MindStoppedError(self._stopped)
            if repr(settings) not in self._chats:
                self._chats[repr(settings)] = self._factory.chat(settings, self._calls.book)
            return self._chats[repr(settings)]
