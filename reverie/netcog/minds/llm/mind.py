"""A language model as a mind: the one runner that every prompt goes through."""

import json
import logging
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from hashlib import sha256
from typing import Any

from pydantic import TypeAdapter

from netcog.core.chance import Key
from netcog.core.errors import MindStoppedError, NoAnswerError
from netcog.minds.interface import Question, Reply
from netcog.minds.llm.calls import Completion, ReplyBook, Request, Usage
from netcog.minds.llm.chat import Completer
from netcog.minds.llm.parsing import CUT_OFF, NOT_ANSWERED, BadReplyError
from netcog.minds.llm.prompting import Prompter, Task
from netcog.minds.settings import MindSettings

TRIES = 3

_PATIENCE_SECONDS = 3
_WAITING = "Waiting for the calls in flight, so that their replies are kept."
_log = logging.getLogger(__name__)
_COMPLETION = TypeAdapter(Completion)


class NotRecordedError(MindStoppedError):
    """A replay met a request that the run never made."""


class LanguageMind:
    """A mind that asks a model. It records every try, so that a replay takes the same path."""

    def __init__(
        self,
        settings: MindSettings,
        book: ReplyBook,
        chat: Completer | None,
        *,
        concurrency: int = 1,
        least_max_tokens: int = 0,
        rounds: int = 1,
    ) -> None:
        """With no `chat` it only replays. Each round gives a failed question fresh tries."""
        self.name = settings.name
        self._settings, self._book, self._chat = settings, book, chat
        self._least_max_tokens, self._rounds = least_max_tokens, rounds
        self._prompter = Prompter(settings)
        # The spare threads have the next prompts ready when a call's slot comes free.
        self._pool = ThreadPoolExecutor(
            concurrency + concurrency // 4, thread_name_prefix="netcog-mind"
        )
        self._failed: dict[Key, list[str]] = {}

    def ask(self, question: Question[Reply]) -> Future[Reply]:
        return self._pool.submit(self._answer, question)

    def close(self) -> None:
        """Stop new calls. Wait for those in flight and record them, since they are paid for."""
        if self._chat is not None:
            self._chat.stop(MindStoppedError("The mind was closed."))
        notice = threading.Timer(_PATIENCE_SECONDS, _log.warning, [_WAITING])
        notice.start()
        try:
            self._pool.shutdown(cancel_futures=True)
        finally:
            notice.cancel()

    def forget_failures(self, keys: Collection[Key]) -> None:
        self.close()
        self._book.discard([request for key in keys for request in self._failed.get(key, ())])

    def _answer(self, question: Question[Reply]) -> Reply:
        task = self._prompter.task_for(question)
        settings = self._settings
        # The cache key covers all that changes the answer, so not the server or the token cap.
        sampling = (settings.name, settings.temperature, settings.top_p, settings.reasoning_effort)
        extra = json.dumps(settings.extra_body, sort_keys=True) if settings.extra_body else ""
        digest = sha256(f"{question.key}\n{sampling}{extra}\n{task.text}".encode()).hexdigest()[:32]

        def read(completion: Completion) -> Reply:
            reply: Reply = task.read(completion)
            if fault := question.fault_in(reply):
                raise BadReplyError(fault)
            return reply

        faults: list[str] = []
        requests = [f"{digest}.{number}" for number in range(TRIES * self._rounds)]
        for request in requests:
            try:
                return read(self._completion(request, question.key, task, faults, read))
            except BadReplyError as fault:
                faults.append(str(fault))
        # Earlier rounds stay on record, because a finished wave replays through them.
        self._failed[question.key] = requests[-TRIES:]
        raise NoAnswerError(faults[-1])

    def _completion(
        self,
        request: str,
        key: Key,
        task: Task,
        faults: list[str],
        read: Callable[[Completion], Any],
    ) -> Completion:
        if (recorded := self._book.find(request)) is None and self._chat is not None:

            def keep(completion: Completion, _: Usage) -> tuple[dict[str, bytes], str | None]:
                try:
                    read(completion)
                except BadReplyError as fault:
                    return {request: _COMPLETION.dump_json(completion)}, str(fault)
                return {request: _COMPLETION.dump_json(completion)}, None

            self._chat.complete(self._request_for(task, key, faults), task.purpose, key.step, keep)
            # Read back: if another process asked the same meanwhile, the first reply stands.
            recorded = self._book.find(request)
        if recorded is None:
            raise NotRecordedError(
                f"No reply is recorded for {key.agent}'s '{task.purpose}' at step {key.step}."
            )
        return _COMPLETION.validate_json(recorded)

    def _request_for(self, task: Task, key: Key, faults: list[str]) -> Request:
        spare = max(self._settings.context_tokens - task.tokens_needed, 0)
        cap = min(task.max_tokens * 2 ** faults.count(CUT_OFF), task.max_tokens + spare)
        cap = max(cap, self._least_max_tokens)
        request = Request(
            task.text,
            cap,
            spare_tokens=max(task.max_tokens + spare - cap, 0),
            # A server that honours seeds must not give every replicate, or every try, one reply.
            seed=key.between(0, 2**31 - 2, f"try {len(faults)}"),
            schema=task.schema,
            yes_or_no=task.schema is None,
        )
        # Do not pass a server's error on to the model: that request might be refused too.
        if not faults or faults[-1].startswith(tuple(NOT_ANSWERED.values())):
            return request
        again = f"\n\nYour last reply could not be used: {faults[-1][:200]}. Answer again."
        return replace(request, text=task.text + again)
