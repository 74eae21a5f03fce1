"""Parsing and checking the body of an HTTP 200 response."""

import base64
import binascii
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, NonNegativeInt, ValidationError

from netcog.minds.llm.calls import LEAST_YES_OR_NO, Completion, Stop, Usage
from netcog.minds.llm.failures import CallFailedError, Trouble

_LONGEST_PREAMBLE = 200
_STOPS: dict[str | None, Stop] = {"length": "cut off", "content_filter": "refused"}


class _Token(BaseModel):
    token: str
    logprob: float | None = None
    top_logprobs: list["_Token"] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(BaseModel):
    message: _Message | None = None
    """Gemini leaves it out when thinking has used up the cap."""
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _TokenDetails(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    cache_write_tokens: NonNegativeInt | None = None
    reasoning_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _TokenDetails | None = None
    completion_tokens_details: _TokenDetails | None = None

    @property
    def hidden_tokens(self) -> int:
        """Gemini counts thinking in the total alone, and bills it as output."""
        shown = self.prompt_tokens + (self.completion_tokens or 0)
        return max((self.total_tokens or 0) - shown, 0)


class _Embedding(BaseModel):
    index: int = 0
    """Gemini leaves out a zero."""
    embedding: list[float] | str


def garbled(what: str) -> CallFailedError:
    return CallFailedError(Trouble.PASSING, what, may_be_billed=True)


def usage_in(body: dict[str, Any]) -> Usage | None:
    """Read the token usage. Return None if the server gave none, or only zeros."""
    if (usage := _usage_of(body)) is None or not usage.prompt_tokens:
        return None
    tokens_in, details = usage.prompt_tokens, usage.prompt_tokens_details or _TokenDetails()
    return Usage(
        tokens_in,
        tokens_out=(usage.completion_tokens or 0) + usage.hidden_tokens,
        tokens_cached=min(details.cached_tokens or 0, tokens_in),
        tokens_written=min(details.cache_write_tokens or 0, tokens_in),
    )


def _usage_of(body: dict[str, Any]) -> _Usage | None:
    try:
        return _Usage.model_validate(body.get("usage"))
    except ValidationError:
        return None


def completion_in(body: dict[str, Any], *, yes_or_no: bool) -> tuple[Completion, bool]:
    """The completion, and whether the model spent tokens on thinking."""
    try:
        choice = _Choice.model_validate(body["choices"][0])
    except (ValidationError, LookupError, TypeError):
        raise garbled("the reply has no choices in OpenAI's form") from None
    if choice.finish_reason == "error":
        raise garbled("the provider failed while generating")
    if choice.message is None and choice.finish_reason not in _STOPS:
        raise garbled("the reply has no message")
    message, usage = choice.message or _Message(), _usage_of(body)
    content = message.content or ""
    text = content if isinstance(content, str) else "".join(part.text for part in content)
    details = usage and usage.completion_tokens_details
    has_thought = bool(
        message.reasoning
        or message.reasoning_content
        or "<think>" in text
        # Some chat templates open the thinking themselves, so the reply has no tag until its end.
        or (text and "{" not in text[:_LONGEST_PREAMBLE])
        or (details and details.reasoning_tokens)
        or (usage and usage.hidden_tokens)
    )
    stop = "refused" if message.refusal else _STOPS.get(choice.finish_reason, "finished")
    if not yes_or_no or stop == "refused":
        return Completion(message.refusal or text, stop), has_thought
    if not (choice.logprobs and choice.logprobs.content):
        raise CallFailedError(
            Trouble.FATAL,
            "This endpoint gives no log-probabilities for the model. For a wave, choose another "
            "--tie-form than pairwise, and for the benchmark, give --words. Or use an hf: mind.",
            may_be_billed=True,
        )
    return Completion(text, p_yes=_yes_against_no(choice.logprobs.content[0])), False


def _yes_against_no(first: _Token) -> float | None:
    """Return P(yes) against no. A word not in the top tokens gets the lowest listed chance."""
    listed = [
        (token.token.strip(" \n\t▁Ġ\"'*.").casefold(), math.exp(min(token.logprob, 0)))
        for token in first.top_logprobs or ()
        if token.logprob is not None and not math.isnan(token.logprob)
    ]
    yes, no = (sum(p for token, p in listed if token == word) for word in ("yes", "no"))
    if len(listed) < 2 or yes + no < LEAST_YES_OR_NO:
        return None
    least = min(p for _, p in listed)
    return (yes or least) / ((yes or least) + (no or least))


def vectors_in(body: dict[str, Any], count: int) -> NDArray[np.float64]:
    """Return the embeddings in request order, which the response need not keep."""
    try:
        items = sorted(map(_Embedding.model_validate, body["data"]), key=lambda item: item.index)
        rows = np.array([_floats(item.embedding) for item in items], dtype=np.float64)
    except (ValueError, LookupError, TypeError, binascii.Error):
        raise garbled("the reply has no embeddings of one width") from None
    if [item.index for item in items] != list(range(count)):
        raise garbled(f"the reply has {len(items)} embeddings for {count} texts")
    if not (rows.size and np.isfinite(rows).all()):
        raise garbled("the reply has empty or non-finite embeddings")
    return rows


def _floats(embedding: list[float] | str) -> Any:
    if isinstance(embedding, str):
        return np.frombuffer(base64.b64decode(embedding), dtype="<f4")
    return embedding
