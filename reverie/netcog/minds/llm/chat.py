"""Getting a completion from a model, and telling a failed request from a failed server."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from netcog.core.errors import MindStoppedError
from netcog.minds.llm.caller import Caller, Sent
from netcog.minds.llm.calls import Completion, Request, Usage
from netcog.minds.llm.failures import CallFailedError, Trouble
from netcog.minds.settings import MindSettings

Keep = Callable[[Completion, Usage], tuple[Mapping[str, bytes], str | None]]
"""Given a completion, returns the replies to record and the fault in it, if any."""

_PROBE = Request("Say OK.", max_tokens=16)


class Backend(Protocol):
    """An endpoint, or a model in this process."""

    address: str

    def complete(self, request: Request, settings: MindSettings) -> tuple[Completion, Usage]: ...

    def most_usage(self, request: Request, settings: MindSettings) -> Usage: ...

    def dialect_of(self, settings: MindSettings) -> object:
        """Return an object whose `str` says how requests have been adapted."""


class Completer(Protocol):
    """Gets a completion and records it, from here or by way of another process."""

    def complete(self, request: Request, purpose: str, step: int, keep: Keep) -> Completion: ...

    def stop(self, error: MindStoppedError) -> None:
        """Fail every call that has not been sent."""


@dataclass(frozen=True)
class Chat:
    backend: Backend
    settings: MindSettings
    caller: Caller

    def complete(self, request: Request, purpose: str, step: int, keep: Keep) -> Completion:
        try:
            return self._call(request, purpose, step, keep)
        except CallFailedError as failure:
            if failure.trouble != Trouble.FILTERED:
                self._stop_unless_alive(request, failure)
            is_filtered = failure.trouble == Trouble.FILTERED
            completion = Completion(str(failure), "refused" if is_filtered else "rejected")
            self.caller.book.record(None, keep(completion, Usage())[0], step)
            return completion

    def stop(self, error: MindStoppedError) -> None:
        self.caller.stop(error)

    def _call(self, request: Request, purpose: str, step: int, keep: Keep) -> Completion:
        def send() -> Sent[Completion]:
            dialect = str(self.backend.dialect_of(self.settings))
            completion, usage = self.backend.complete(request, self.settings)
            return Sent(completion, usage, *keep(completion, usage), dialect)

        return self.caller.call(
            purpose, step, send, lambda: self.backend.most_usage(request, self.settings)
        )

    def _stop_unless_alive(self, request: Request, failure: CallFailedError) -> None:
        """Stop the mind unless a probe shows that only this prompt breaks the server."""
        if self.caller.throttle.has_succeeded and not failure.is_timeout:
            try:
                self._call(_PROBE, "probe", 0, lambda *_: ({}, None))
            except CallFailedError:
                pass
            else:
                return
        fix = _fix_for(failure, request)
        raise self.caller.stop(MindStoppedError(f"{self.backend.address} fails ({failure}). {fix}"))


def _fix_for(failure: CallFailedError, request: Request) -> str:
    if failure.is_timeout:
        return "Raise --timeout, or lower --concurrency if the server queues requests."
    if failure.trouble != Trouble.REJECTED:
        return "Check that it is an OpenAI-compatible base URL, and try 'netcog doctor'."
    if request.yes_or_no:
        return "The pairwise form needs a model that gives log-probabilities."
    return (
        "If it wants a field of its own in the request, give that as in "
        """--extra-body '{"enable_thinking": false}'. Then try 'netcog doctor'."""
    )
