"""A call to a model as the rest of the package sees it: the request, the result and the bill."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

LEAST_YES_OR_NO = 0.01
"""If yes and no together are less likely than this, the model is not answering the question."""

CACHE_WRITE_SURCHARGE = 0.25
"""The extra cost of writing a token to a provider's cache, as a share of the input price."""

Stop = Literal["finished", "cut off", "refused", "rejected"]


@dataclass(frozen=True)
class Request:
    text: str
    max_tokens: int
    spare_tokens: int = 0
    """What is left of the context, beyond the prompt and the cap."""
    seed: int = 0
    schema: dict[str, Any] | None = None
    """The reply's JSON schema. Its title is sent as its name."""
    yes_or_no: bool = False
    """Ask for the probability of "yes" against "no" as the first token, rather than for text."""


@dataclass(frozen=True)
class Completion:
    """A model's response to a request. It is recorded whether or not it is usable."""

    text: str = ""
    """For a refusal or a rejection, the server's own words."""
    stop: Stop = "finished"
    p_yes: float | None = None


@dataclass(frozen=True)
class Usage:
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0
    """The part of `tokens_in` that the provider's cache served."""
    is_estimate: bool = False
    tokens_written: int = 0
    """The part of `tokens_in` that the provider wrote to its cache, and charges extra for."""


@dataclass(frozen=True)
class Price:
    """US dollars a million tokens."""

    tokens_in: float
    tokens_out: float
    tokens_cached: float

    def of(self, usage: Usage) -> float:
        fresh = usage.tokens_in - usage.tokens_cached + CACHE_WRITE_SURCHARGE * usage.tokens_written
        cached = usage.tokens_cached * self.tokens_cached
        return (fresh * self.tokens_in + cached + usage.tokens_out * self.tokens_out) / 1e6


@dataclass(frozen=True)
class Charge:
    """One row of the ledger: a request that was sent, whatever came of it."""

    mind: str
    purpose: str
    usage: Usage
    cost_usd: float | None
    """None when the price is not known."""
    fault: str | None = None
    dialect: str = ""
    """How the request was adapted to the server."""


class ReplyBook(Protocol):
    """Where paid replies and the ledger go as they arrive. Safe to use from any thread."""

    def find(self, request: str) -> bytes | None: ...

    def record(self, charge: Charge | None, replies: Mapping[str, bytes], step: int) -> None:
        """Keep the charge with its replies, all or nothing. An earlier reply is never replaced."""

    def discard(self, requests: Collection[str]) -> None:
        """Delete these requests' replies, so that they can be asked again."""

    def price_of(self, mind: str) -> Price | None: ...

    def set_price(self, mind: str, price: Price) -> None:
        """Remember a price, and apply it to the calls that had none."""


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens, on the high side: English has about four bytes a token."""
    return len(text.encode(errors="replace")) // 3 + 8
