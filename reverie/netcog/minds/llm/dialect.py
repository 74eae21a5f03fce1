"""The request features that a server accepts. Start with all, and drop what it refuses."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from netcog.minds.llm.calls import Request
from netcog.minds.llm.failures import CAP, CONTEXT, CallFailedError, Trouble
from netcog.minds.llm.schemas import without_bounds
from netcog.minds.settings import MindSettings

FORMATS = ("strict JSON schema", "JSON schema without bounds", "JSON mode", "plain text")
_BOUNDED_SCHEMA, _PLAIN_SCHEMA, _JSON_MODE, _TEXT = range(len(FORMATS))
_ABOUT_FORMAT = re.compile(r"response_format|schema|json_object|json mode|grammar|structured")
_ABOUT_BOUNDS = re.compile(r"(min|max)(items|length|imum)|\bpattern\b")
_CAP_TOO_HIGH = re.compile(r"max_\w*tokens.*(too large|at most|less than)")
_OPTIONAL = ("temperature", "top_p", "seed", "reasoning_effort")
_FEW_LOGPROBS = 5
_THINKING_TOKENS, _MOST_THINKING_TOKENS = 4096, 32768


@dataclass(frozen=True)
class Dialect:
    format: int = _BOUNDED_SCHEMA
    cap_name: str = "max_tokens"
    """The token cap's parameter. The old name is tried first: Ollama ignores the new one."""
    dropped: frozenset[str] = frozenset()
    top_logprobs: int = 20
    thinking_tokens: int = 0
    """Added to every cap once the model has been seen to spend its cap on thinking."""
    thinks_within_context: bool = False

    def __str__(self) -> str:
        notes = [
            *([FORMATS[self.format]] if self.format else []),
            *([self.cap_name] if self.cap_name != "max_tokens" else []),
            *(f"no {name}" for name in sorted(self.dropped)),
            *([f"top_logprobs {_FEW_LOGPROBS}"] if self.top_logprobs == _FEW_LOGPROBS else []),
            *(["room for thinking"] if self.thinking_tokens else []),
            *(["within the context"] if self.thinks_within_context else []),
        ]
        return ", ".join(notes)

    def body_for(self, request: Request, settings: MindSettings) -> dict[str, Any]:
        text = request.text
        wanted: dict[str, Any] = {"reasoning_effort": settings.reasoning_effort}
        body: dict[str, Any] = {"model": settings.model}
        if request.yes_or_no:
            body |= {self.cap_name: 1, "logprobs": True, "top_logprobs": self.top_logprobs}
        else:
            room = request.spare_tokens if self.thinks_within_context else self.thinking_tokens
            body[self.cap_name] = request.max_tokens + min(self.thinking_tokens, room)
            wanted |= {"temperature": settings.temperature, "top_p": settings.top_p}
            wanted["seed"] = request.seed
        body |= {k: v for k, v in wanted.items() if v is not None and k not in self.dropped}
        if request.schema is not None and self.format < _JSON_MODE:
            schema = without_bounds(request.schema) if self.format else request.schema
            wrapped = {"name": schema["title"], "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": wrapped}
        elif request.schema is not None:
            text += (
                f"\nIt must fit this JSON schema: {json.dumps(request.schema, ensure_ascii=False)}"
            )
            if self.format == _JSON_MODE:
                body["response_format"] = {"type": "json_object"}
        # One user message, because some chat templates have no system role.
        return body | settings.extra_body | {"messages": [{"role": "user", "content": text}]}

    def adapted_to(
        self, failure: CallFailedError, body: dict[str, Any], *, may_guess: bool
    ) -> "Dialect | None":
        """Return the dialect without the feature that the server refused, or None if unknown."""
        complaint = f"{failure.param} {failure}".casefold()
        is_too_much_room = failure.param == CONTEXT or _CAP_TOO_HIGH.search(complaint)
        if is_too_much_room and self.thinking_tokens and not self.thinks_within_context:
            return replace(self, thinks_within_context=True)
        if failure.param == CAP:
            return None
        if failure.trouble == Trouble.REJECTED:
            if "max_tokens" in body and "max_completion_tokens" in complaint:
                return replace(self, cap_name="max_completion_tokens")
            if body.get("top_logprobs", 0) > _FEW_LOGPROBS and "logprobs" in complaint:
                return replace(self, top_logprobs=_FEW_LOGPROBS)
            if failure.param == "max_tokens" and "max_tokens" in body and "support" in complaint:
                return replace(self, cap_name="max_completion_tokens")
            for name in _OPTIONAL:
                is_sent = name in body and name not in self.dropped
                if is_sent and re.search(rf"\b{name}\b", complaint):
                    return replace(self, dropped=self.dropped | {name})
        if "response_format" not in body or failure.trouble not in (
            Trouble.REJECTED,
            Trouble.PASSING,
        ):
            return None
        if self.format == _BOUNDED_SCHEMA and _ABOUT_BOUNDS.search(complaint):
            return replace(self, format=_PLAIN_SCHEMA)
        # A garbled 200 may quote our own request, which is no complaint about it.
        is_about_format = _ABOUT_FORMAT.search(complaint) and not failure.may_be_billed
        if is_about_format or (may_guess and failure.trouble == Trouble.REJECTED):
            return replace(self, format=max(self.format + 1, _JSON_MODE))
        return None

    def with_room_to_think(self) -> "Dialect":
        """Return the dialect with twice as many thinking tokens, up to a limit."""
        room = min(2 * self.thinking_tokens or _THINKING_TOKENS, _MOST_THINKING_TOKENS)
        return replace(self, thinking_tokens=room)
