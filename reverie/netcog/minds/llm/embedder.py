"""Embeddings from an endpoint. They are paid for, so they are recorded like replies."""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from netcog.core.errors import MindStoppedError
from netcog.memory.embedding import Vector, quantize
from netcog.minds.llm.caller import Caller, Sent
from netcog.minds.llm.calls import ReplyBook, Usage, estimate_tokens
from netcog.minds.llm.failures import CallFailedError, Trouble
from netcog.minds.llm.mind import NotRecordedError

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from netcog.minds.llm.endpoint import Endpoint

# Well inside OpenAI's 2,048 inputs and 300,000 tokens a request, and local servers' 512 an input.
_MOST_TEXTS = 256
_LONGEST_TEXT_BYTES = 1000


class EndpointEmbedder:
    def __init__(
        self, name: str, book: ReplyBook, connect: "Callable[[], tuple[Endpoint, Caller]] | None"
    ) -> None:
        """`connect` is called only when a text is not on record. Without it, that is an error."""
        self.name, self._book, self._connect = name, book, connect
        self.only_replays = connect is None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float64]:
        requests = [self._request_for(text) for text in texts]
        missing = {r: t for r, t in zip(requests, texts, strict=True) if self._book.find(r) is None}
        for batch in _batches(missing):
            self.buy(batch)
        return np.array(
            [np.frombuffer(self._book.find(r) or b"", np.int8) for r in requests], float
        )

    def keep(self, vectors: Mapping[str, Vector]) -> None:
        """Record vectors that this model made elsewhere, so that they are not bought again."""
        rows = {self._request_for(text): row.tobytes() for text, row in vectors.items()}
        widths = {f"width of {self.name}": str(len(row)).encode() for row in vectors.values()}
        self._book.record(None, rows | widths, 0)

    def _request_for(self, text: str) -> str:
        # The model's name is part of the key, so two models' vectors never meet.
        return sha256(f"embedding\n{self.name}\n{text}".encode()).hexdigest()[:32]

    def buy(self, batch: dict[str, str]) -> None:
        """Embed and record texts through the endpoint. `batch` maps request keys to texts."""
        if self._connect is None:
            raise NotRecordedError(f"No embedding is recorded for {next(iter(batch.values()))!r}.")
        endpoint, caller = self._connect()
        while batch:
            part = dict(islice(batch.items(), endpoint.most_texts.get(self.name, _MOST_TEXTS)))
            try:
                self._buy_at_once(part, endpoint, caller)
            except CallFailedError as failure:
                if failure.trouble != Trouble.REJECTED or len(part) == 1:
                    raise MindStoppedError(
                        f"{endpoint.address} gives no embeddings for {self.name} ({failure}). "
                        "Check the name; llama-server needs --embeddings."
                    ) from None
                # Gemini takes 100 texts a request, and DashScope 10.
                endpoint.most_texts[self.name] = len(part) // 2
            else:
                batch = dict(islice(batch.items(), len(part), None))

    def _buy_at_once(self, batch: dict[str, str], endpoint: "Endpoint", caller: Caller) -> None:
        # The API refuses an empty input.
        texts = [
            text.encode()[:_LONGEST_TEXT_BYTES].decode(errors="ignore").strip() or "nothing"
            for text in batch.values()
        ]
        width_request = f"width of {self.name}"

        def send() -> Sent[bool]:
            rows, usage = endpoint.embed(self.name.partition(":")[2], texts)
            width = str(rows.shape[1]).encode()
            if self._book.find(width_request) not in (None, width):
                return Sent(False, usage, fault="the vectors have another width than before")
            vectors = {
                request: row.tobytes() for request, row in zip(batch, quantize(rows), strict=True)
            }
            return Sent(True, usage, vectors | {width_request: width})

        if not caller.call("embedding", 0, send, lambda: Usage(sum(map(estimate_tokens, texts)))):
            raise MindStoppedError(
                f"{self.name} now gives vectors of another width, so it is not the model that this "
                "run was embedded with. Bring that one back, or name the new one with --embedder."
            )


def _batches(texts: dict[str, str]) -> Iterator[dict[str, str]]:
    items = list(texts.items())
    for start in range(0, len(items), _MOST_TEXTS):
        yield dict(items[start : start + _MOST_TEXTS])
