"""A question as a model gets it: a prompt, the type of its reply, and how to read that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic

from pydantic import BaseModel

from netcog.minds.interface import Question, Reply
from netcog.minds.llm.schemas import Schema
from netcog.town.town import Persona

_NOBODY = Persona("", None, "", "", "", "", "", "")


@dataclass(frozen=True)
class Form(Generic[Reply]):
    reply_type: type[BaseModel]
    read: Callable[[Any], Reply]
    """Converts a parsed `reply_type` to the question's answer. May raise `BadReplyError`."""
    max_tokens: int
    slots: Mapping[str, object] = field(default_factory=dict)
    limits: Mapping[str, Schema] = field(default_factory=dict)
    """What this question adds to the schema's fields: its menus and lengths."""
    is_sketched: bool = True
    """Whether the prompt ends with a sketch of the reply. If not, it must show the shape itself."""


@dataclass(frozen=True, kw_only=True)
class FormQuestion(Question[Reply]):
    """A question asked outside any town. Its key's purpose names it in the ledger."""

    prompt: str
    form: Form[Reply]
    now: datetime = datetime.min
    persona: Persona = _NOBODY

    def fault_in(self, reply: Reply) -> str | None:
        """Return None, since the form has already checked the reply."""
        return None
