"""A question that a system puts to an agent, with a prompt for models and an answer for rules."""

from dataclasses import dataclass
from functools import cache
from inspect import signature
from typing import Any, Literal

from pydantic import BaseModel, JsonValue, ValidationError, create_model

from netcog.core import registry
from netcog.core.added_fields import Added
from netcog.minds.interface import TownQuestion


@dataclass(frozen=True, kw_only=True)
class SystemQuestion(TownQuestion[Any]):
    """Its key's purpose is "SYSTEM.METHOD", for the method that takes the reply."""

    kind: Literal["system"] = "system"
    prompt: str
    by_rule: JsonValue
    options: tuple[str, ...] = ()
    otherwise: Added[tuple[JsonValue, ...]] = ()
    """Holds the fallback, if that is not `by_rule`."""

    @property
    def reply_model(self) -> type[BaseModel]:
        """Its one field, `answer`, has the type that the method declares for the reply."""
        system, _, method = self.key.purpose.partition(".")
        return reply_model_of(getattr(registry.find_system(system).target, method))

    def typed(self, reply: object) -> Any:
        checked: Any = self.reply_model(answer=reply)
        return checked.answer

    def fault_in(self, reply: Any) -> str | None:
        try:
            self.typed(reply)
        except ValidationError as error:
            return error.errors()[0]["msg"]
        chosen = reply if isinstance(reply, list) else [reply]
        unknown = (one for one in chosen if self.options and one not in self.options)
        return next((f"'{one}' is not an option" for one in unknown), None)

    def fallback(self) -> Any:
        return self.otherwise[0] if self.otherwise else self.by_rule


@cache
def reply_model_of(method: Any) -> type[BaseModel]:
    *_, reply = signature(method, eval_str=True).parameters.values()
    if reply.annotation is reply.empty:
        raise TypeError(
            f"Give the last parameter of {method.__name__} a type, as in '{reply.name}: bool'."
        )
    return create_model("Reply", answer=(reply.annotation, ...))
