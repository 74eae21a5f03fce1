"""A user's function as a mind. It answers what it likes, and leaves the rest to another mind."""

from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, get_args

from netcog.core.chance import Key
from netcog.core.codec import codec_of
from netcog.core.errors import MindStoppedError
from netcog.core.registry import Extension
from netcog.minds.interface import Mind, Question, Reply
from netcog.minds.replies import checked_reply


class PluggedMind:
    def __init__(self, name: str, extension: Extension, inner: Mind, *, n_threads: int) -> None:
        """Threads are for an `inner` mind that makes the function wait. With 0, none is used."""
        self.name, self._extension, self._inner = name, extension, inner
        self._pool = ThreadPoolExecutor(n_threads, "netcog-plugin") if n_threads else None

    def ask(self, question: Question[Reply]) -> Future[Reply]:
        if self._pool:
            return self._pool.submit(self._answer, question)
        future: Future[Reply] = Future()
        try:
            future.set_result(self._answer(question))
        except Exception as error:  # noqa: BLE001 - it is raised when the reply is due
            future.set_exception(error)
        return future

    def close(self) -> None:
        self._inner.close()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def forget_failures(self, keys: Collection[Key]) -> None:
        self._inner.forget_failures(keys)
        self.close()

    def _usual(self, question: Question[Reply]) -> Reply:
        return checked_reply(question, self._inner.ask(question))

    def _answer(self, question: Question[Reply]) -> Reply:
        stops: list[MindStoppedError] = []

        def usual(asked: Question[Any]) -> Any:
            try:
                return self._usual(asked)
            except MindStoppedError as stop:
                stops.append(stop)
                raise

        with self._extension.running():
            given = self._extension.target(question, usual)
            # A plug-in that catches every error must not answer in place of a spent budget.
            if stops:
                raise stops[0]
            if given is not None:
                reply: Reply = codec_of(_reply_type(question)).validate_python(given)
                if fault := question.fault_in(reply):
                    raise ValueError(f"Its reply to '{question.key.purpose}' is unusable: {fault}.")
                return reply
        return self._usual(question)


def _reply_type(question: Any) -> object:
    """Each kind of question names its reply's type, as in `TownQuestion[bool]`."""
    return get_args(question.__orig_bases__[0])[0]
