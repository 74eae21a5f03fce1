"""The ways an endpoint fails, folded into the few that call for different handling."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto

CONTEXT = "(context)"
"""The `param` of a failure whose prompt and cap did not fit the model."""

CAP = "(cap)"
"""The `param` of a failure in which the model reached its cap before it had answered."""

_LONGEST_MESSAGE = 400
# OpenAI quotes a wrong key with only its middle masked.
_KEY_SHAPED = re.compile(r"\bsk-[\w*.-]+")
_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance|(spend|usage|billing\w*)_limit|billing_not_active"
)
_FILTERED = re.compile(r"content_filter|content_policy|moderation|flagged|invalid_prompt")
_TOO_LONG = re.compile(r"context[ _](length|size|window)|exceed_context|maximum context")
_CONTEXT_IS_FULL = "context size has been exceeded"
_CAP_IS_REACHED = "output limit was reached"


class Trouble(Enum):
    FATAL = auto()
    """No call will work until the user does something."""
    UNREACHABLE = auto()
    BUSY = auto()
    CROWDED = auto()
    """The calls in flight share one context, as on llama.cpp and LM Studio, and have filled it."""
    PASSING = auto()
    """A 5xx, a timeout, a lost connection or a garbled body: it may work next time."""
    FILTERED = auto()
    REJECTED = auto()
    """A 400: something in this request."""
    ADAPTED = auto()
    """A refusal that has already been handled by changing the dialect."""


class CallFailedError(Exception):
    def __init__(
        self,
        trouble: Trouble,
        message: str,
        *,
        param: str = "",
        retry_after: float | None = None,
        may_be_billed: bool = False,
        is_timeout: bool = False,
    ) -> None:
        super().__init__(message)
        self.trouble, self.param, self.is_timeout = trouble, param, is_timeout
        self.retry_after, self.may_be_billed = retry_after, may_be_billed


def failure_from(status: int, body: str, headers: Mapping[str, str]) -> CallFailedError:
    """Classify an error response. `body` must already be free of keys."""
    details = _details_of(body)
    said = " ".join(f"{details.get('message') or body} {_cause_in(details)}".split())
    said = _KEY_SHAPED.sub("[key]", said)[:_LONGEST_MESSAGE].encode(errors="replace").decode()
    labels = f"{details.get('code')} {details.get('type')} {said}".casefold()
    was_accepted = status == 200
    if was_accepted:
        # OpenRouter reports a failure after generation has begun as a 200 with the real code.
        code = str(details.get("code"))
        status = int(code) if code.isdecimal() else 429 if "rate_limit" in labels else 502
    message = f"HTTP {status}: {said}"

    if status == 402 or _NO_CREDIT.search(labels):
        return _fatal("The account has no credit left", message, "Add credit or raise its limit")
    if status in (400, 403) and _FILTERED.search(labels):
        return CallFailedError(Trouble.FILTERED, message)
    if status in (401, 403):
        return _fatal("The endpoint refused the key", message, "Check OPENAI_API_KEY")
    if status in (404, 405) or "model_not_found" in labels:
        fix = "Check the model's name, and that the base URL ends in /v1"
        return _fatal("The endpoint has no such model or route", message, fix)
    if _CONTEXT_IS_FULL in labels:
        return CallFailedError(Trouble.CROWDED, message, param=CONTEXT)
    if _CAP_IS_REACHED in labels:
        return CallFailedError(Trouble.REJECTED, message, param=CAP, may_be_billed=True)
    if status == 413 or _TOO_LONG.search(labels):
        fix = "Set --context-tokens to the server's context size or less"
        failure = _fatal("A prompt was too long for the model", message, fix)
        failure.param = CONTEXT
        return failure
    if status in (429, 503):
        return CallFailedError(Trouble.BUSY, message, retry_after=_retry_after(headers))
    trouble = Trouble.PASSING if status in (408, 409) or status >= 500 else Trouble.REJECTED
    param = str(details.get("param") or "")
    return CallFailedError(trouble, message, param=param, may_be_billed=was_accepted)


def _fatal(cause: str, message: str, fix: str) -> CallFailedError:
    return CallFailedError(Trouble.FATAL, f"{cause} ({message}). {fix}.")


def _details_of(body: str) -> dict[str, object]:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    if isinstance(parsed, list) and len(parsed) == 1:  # As Gemini sends it.
        (parsed,) = parsed
    error = parsed.get("error", parsed) if isinstance(parsed, dict) else parsed
    return error if isinstance(error, dict) else {"message": error}


def _cause_in(details: Mapping[str, object]) -> str:
    """Return the provider's own error, which OpenRouter attaches to a generic message."""
    metadata = details.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    if not raw:
        return ""
    body = raw if isinstance(raw, str) else json.dumps(raw)
    return f"({_details_of(body).get('message') or body})"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 1e-3), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    try:
        until = parsedate_to_datetime(headers.get("retry-after", "")) - datetime.now(UTC)
    except (ValueError, TypeError):
        return None
    return max(until.total_seconds(), 0)
