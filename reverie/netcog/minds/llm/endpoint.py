"""An OpenAI-compatible server, one request at a time. Retrying is the caller's business."""

import json
import logging
import os
import threading
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2
import numpy as np
from numpy.typing import NDArray

from netcog.minds.llm import responses
from netcog.minds.llm.calls import Completion, Request, Usage, estimate_tokens
from netcog.minds.llm.dialect import Dialect
from netcog.minds.llm.failures import CAP, CallFailedError, Trouble, failure_from
from netcog.minds.settings import Choices, MindSettings
from netcog.town.sources.smallville_utils import read_utils
from netcog_analysis.base.errors import NetcogError

_CONNECT_SECONDS = 5
_SHORTEST_SECRET, _SHORTEST_REAL_KEY = 8, 16
_log = logging.getLogger(__name__)


class Endpoint:
    def __init__(self, choices: Choices) -> None:
        url = (choices.base_url or os.environ.get("OPENAI_BASE_URL", "")).strip()
        key = (os.environ.get("OPENAI_API_KEY") or read_utils().key or "").strip()
        if not (url or key):
            raise NetcogError(
                "An openai: mind needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your "
                "own, such as http://localhost:11434/v1. Set one, then try 'netcog doctor'."
            )
        if not (key.isascii() and key.isprintable()):
            raise NetcogError("The API key has a character that no key has. Copy it again.")
        try:
            parts = urlsplit(url or "https://api.openai.com/v1")
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or not url.isprintable():
            raise NetcogError("The base URL must look like http://localhost:8080/v1. Correct it.")
        query = dict(parse_qsl(parts.query))
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        """The URL without any password or query, so that it is safe to show."""
        secrets = (key, parts.password or "", *(v for k, v in query.items() if k != "api-version"))
        self._secrets = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
        headers = {
            "Authorization": f"Bearer {key or 'none'}",
            # Azure's older API is chosen by a query, and takes the key in a header of its own.
            "api-key": key if "api-version" in query else "",
            "OpenAI-Organization": os.environ.get("OPENAI_ORG_ID", ""),
            "OpenAI-Project": os.environ.get("OPENAI_PROJECT_ID", ""),
        }
        self._client = httpx2.Client(
            base_url=parts._replace(query="").geturl(),
            params=query,
            headers={name: value for name, value in headers.items() if value},
            timeout=httpx2.Timeout(choices.timeout, connect=min(_CONNECT_SECONDS, choices.timeout)),
            # The throttle decides how many calls are in flight.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            follow_redirects=True,
        )
        self._dialects: dict[str, Dialect] = {}
        self._answering: set[str] = set()
        self._most_over_cap: dict[str, int] = {}
        """By model, the most tokens billed beyond the cap. Some servers do not cap thinking."""
        self.most_texts: dict[str, int] = {}
        """By embedder, how many texts a request may have, once the server has refused more."""
        self._lock = threading.Lock()

    def dialect_of(self, settings: MindSettings) -> Dialect:
        return self._dialects.get(settings.model, Dialect())

    def most_usage(self, request: Request, settings: MindSettings) -> Usage:
        body = self.dialect_of(settings).body_for(request, settings)
        tokens_in = estimate_tokens(json.dumps(body, ensure_ascii=False))
        tokens_out = _cap_in(body) + 2 * self._most_over_cap.get(settings.model, 0)
        return Usage(tokens_in, tokens_out, tokens_written=tokens_in)

    def complete(self, request: Request, settings: MindSettings) -> tuple[Completion, Usage]:
        dialect = self.dialect_of(settings)
        body = dialect.body_for(request, settings)
        cap = _cap_in(body)
        try:
            reply = self._post("/chat/completions", body)
        except CallFailedError as failure:
            may_guess = settings.model not in self._answering
            if adapted := dialect.adapted_to(failure, body, may_guess=may_guess):
                self._adopt(settings, dialect, adapted)
                raise CallFailedError(Trouble.ADAPTED, str(failure)) from None
            if failure.param != CAP or request.yes_or_no:
                raise
            reply = {"choices": [{"finish_reason": "length"}]}
        completion, has_thought = responses.completion_in(reply, yes_or_no=request.yes_or_no)
        self._answering.add(settings.model)
        shown = estimate_tokens(completion.text)
        is_cut_off = completion.stop == "cut off"
        # If the cap ran out with little to show for it, the rest went on thinking.
        if is_cut_off and (2 * shown < cap or (has_thought and not dialect.thinking_tokens)):
            self._adopt(settings, dialect, dialect.with_room_to_think())
        guess = Usage(estimate_tokens(request.text), cap if is_cut_off else shown, 0, True)
        if (usage := responses.usage_in(reply)) and usage.tokens_out > cap:
            with self._lock:
                most = self._most_over_cap.get(settings.model, 0)
                self._most_over_cap[settings.model] = max(most, usage.tokens_out - cap)
        return completion, usage or guess

    def embed(self, model: str, texts: Sequence[str]) -> tuple[NDArray[np.float64], Usage]:
        reply = self._post("/embeddings", {"model": model, "input": list(texts)})
        guess = Usage(sum(map(estimate_tokens, texts)), is_estimate=True)
        return responses.vectors_in(reply, len(texts)), responses.usage_in(reply) or guess

    def transcribe(self, model: str, suffix: str, sound: bytes) -> dict[str, Any]:
        form = {"model": model, "response_format": "verbose_json"}
        return self._post("/audio/transcriptions", form, {"file": (f"recording{suffix}", sound)})

    def close(self) -> None:
        self._client.close()

    def _adopt(self, settings: MindSettings, tried: Dialect, adapted: Dialect) -> None:
        with self._lock:
            # Calls that were in flight together all meet the same refusal. One change is enough.
            if self.dialect_of(settings) == tried != adapted:
                self._dialects[settings.model] = adapted
                _log.warning("Asking %s with: %s.", settings.name, adapted)

    def _post(self, path: str, body: dict[str, Any], files: Any = None) -> dict[str, Any]:
        try:
            sent: dict[str, Any] = {"data": body, "files": files} if files else {"json": body}
            response = self._client.post(path, **sent)
        except (httpx2.HTTPError, OSError) as error:
            said = self._scrubbed(f"{type(error).__name__}: {error}")
            if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise CallFailedError(Trouble.UNREACHABLE, said) from None
            is_timeout = isinstance(error, httpx2.TimeoutException)
            raise CallFailedError(
                Trouble.PASSING, said, may_be_billed=True, is_timeout=is_timeout
            ) from None
        text = self._scrubbed(response.text)
        if not response.is_success:
            raise failure_from(response.status_code, text, response.headers)
        # Do not mask a key that is a plain word, as local keys often are: a reply may use it.
        content = response.text if all(map(_is_a_word, self._secrets)) else text
        try:
            # Through UTF-8 and back, since a lone surrogate could be neither hashed nor saved.
            reply = json.loads(
                json.dumps(json.loads(content), ensure_ascii=False).encode(errors="replace")
            )
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise responses.garbled(f"the reply is not a JSON object, but begins {text[:40]!r}")
        if reply.get("error"):
            raise failure_from(200, text, response.headers)
        return reply

    def _scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text


def _cap_in(body: dict[str, Any]) -> int:
    return int(body.get("max_tokens") or body["max_completion_tokens"])


def _is_a_word(secret: str) -> bool:
    return secret.isalpha() and len(secret) < _SHORTEST_REAL_KEY
