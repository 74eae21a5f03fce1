"""Making minds and embedders for one command, with its choices, connections and budget."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from netcog.core import registry
from netcog.memory.embedding import Embedder, WordLlamaEmbedder
from netcog.minds.interface import Mind
from netcog.minds.llm.budget import Budget
from netcog.minds.llm.caller import Caller
from netcog.minds.llm.calls import Price, ReplyBook
from netcog.minds.llm.chat import Backend, Chat, Completer
from netcog.minds.llm.throttle import Throttle
from netcog.minds.plugin_mind import PluggedMind
from netcog.minds.rules.mind import RulesMind
from netcog.minds.settings import (
    LOCAL_EMBEDDER,
    PRICE_KEYS,
    SAVED_CHOICES,
    Choices,
    MindSettings,
    has_same_base,
)
from netcog.minds.templates import checkout_overrides, read_overrides
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.vocabulary import KNOWN_ANSWER_MINDS, RULES, parts_of_mind

if TYPE_CHECKING:
    from netcog.minds.llm.endpoint import Endpoint
    from netcog.minds.llm.transcriber import Cue

_FREE = Price(0, 0, 0)
_log = logging.getLogger(__name__)


class MindFactory:
    def __init__(self, choices: Choices | None = None, *, is_offline: bool = False) -> None:
        """An offline factory's minds answer from recorded replies alone, and can spend nothing."""
        self.choices, self.is_offline = choices or Choices(), is_offline
        self.budget = Budget(self.choices.max_cost, self.choices.max_calls)
        self._local_models: dict[str, Backend] = {}
        self._throttles: dict[str, Throttle] = {}
        self._told_unpriced: set[str] = set()

    def settings_over(self, saved: MindSettings) -> MindSettings:
        """What was saved, with the user's choices and prompt files on top."""
        choices = self.choices
        given = choices.model_dump(include=set(SAVED_CHOICES), exclude_none=True)
        if choices.prompts is not None:
            given["prompts"] = read_overrides(choices.prompts, is_strict=True)
        name = saved.name if choices.mind is None else checked_mind_name(choices.mind)
        if not has_same_base(name, saved.name):
            given.setdefault("extra_body", {})  # Another model's server may refuse these fields.
        return replace(saved, name=name, folder_prompts=checkout_overrides(), **given)

    @contextmanager
    def with_mind(self, name: str | None, usual: str) -> Iterator["MindFactory"]:
        """Use another mind than the usual one within the block, under the same budget."""
        earlier = self.choices
        if name is not None:
            prices = dict.fromkeys(
                () if has_same_base(checked_mind_name(name), usual) else PRICE_KEYS
            )
            self.choices = earlier.updated({"mind": name} | prices)
        try:
            yield self
        finally:
            self.choices = earlier

    def embedder_over(self, saved: str) -> str:
        name = self.choices.embedder or saved
        if name != LOCAL_EMBEDDER and not (name.startswith("openai:") and name[7:].strip()):
            raise NetcogError(
                f"There is no embedder '{name}'. Use {LOCAL_EMBEDDER} or openai:MODEL."
            )
        return name

    def mind(self, settings: MindSettings, book: ReplyBook, *, rounds: int = 1) -> Mind:
        """Make the mind. It sends nothing yet, but fails if a needed key or price is missing."""
        mind = self.base_mind(settings.base, book, rounds=rounds)
        n_threads = 2 * self._concurrency_for(mind.name) if settings.model else 0
        for name in reversed(settings.plugins):
            mind = PluggedMind(
                settings.name, registry.find("mind", name), mind, n_threads=n_threads
            )
        return mind

    def base_mind(self, settings: MindSettings, book: ReplyBook, *, rounds: int) -> Mind:
        if settings.name in KNOWN_ANSWER_MINDS:
            raise NetcogError(
                f"{settings.name} only answers waves: netcog survey RUN WAVE --mind {settings.name}"
            )
        if not settings.model:
            return RulesMind()
        from netcog.minds.llm.mind import LanguageMind

        return LanguageMind(
            settings,
            book,
            None if self.is_offline else self.chat(settings, book),
            concurrency=self._concurrency_for(settings.name),
            least_max_tokens=self.choices.max_tokens or 0,
            rounds=rounds,
        )

    def chat(self, settings: MindSettings, book: ReplyBook) -> Completer:
        backend = self.backend(settings)
        return Chat(backend, settings, self._caller(settings.name, backend.address, book))

    def backend(self, settings: MindSettings) -> Backend:
        return self.endpoint if settings.provider == "openai" else self._local(settings.model)

    def embedder(self, name: str, book: ReplyBook) -> Embedder:
        if name == LOCAL_EMBEDDER:
            return WordLlamaEmbedder()
        from netcog.minds.llm.embedder import EndpointEmbedder

        def connect() -> tuple["Endpoint", Caller]:
            return self.endpoint, self._caller(name, self.endpoint.address, book, is_embedder=True)

        return EndpointEmbedder(name, book, None if self.is_offline else connect)

    def transcript(self, path: Path, name: str, book: ReplyBook) -> "list[Cue]":
        from netcog.minds.llm.transcriber import transcribe

        def connect() -> tuple["Endpoint", Caller]:
            if self.budget.max_cost is not None:
                raise NetcogError(
                    f"{name} is paid by the minute, so --max-cost cannot be kept. Transcribe "
                    "first, with 'netcog graph' and --max-calls. The transcript is then reused."
                )
            caller = Caller(name, self.endpoint.address, None, book, self.budget, Throttle(1))
            return self.endpoint, caller

        return transcribe(path, name, book, connect)

    @cached_property
    def endpoint(self) -> "Endpoint":
        from netcog.minds.llm.endpoint import Endpoint

        return Endpoint(self.choices)

    def close(self) -> None:
        if endpoint := self.__dict__.pop("endpoint", None):
            endpoint.close()

    def price_of(
        self, name: str, book: ReplyBook | None, *, is_embedder: bool = False
    ) -> Price | None:
        """The price as given, or else as the run saved it. None means unknown, and never free."""
        if not (name := name if is_embedder else parts_of_mind(name)[1]).startswith("openai:"):
            return _FREE
        return self._given_price(is_embedder=is_embedder) or (book.price_of(name) if book else None)

    def _given_price(self, *, is_embedder: bool) -> Price | None:
        choices = self.choices
        if is_embedder:
            rate = choices.price_embedding
            return None if rate is None else Price(rate, 0, rate)
        if choices.price_in is None or choices.price_out is None:
            return None
        return quoted_price(choices.price_in, choices.price_out, choices.price_cached)

    def _caller(
        self, name: str, address: str, book: ReplyBook, *, is_embedder: bool = False
    ) -> Caller:
        price = self.price_of(name, book, is_embedder=is_embedder)
        flags = "--price-embedding" if is_embedder else "--price-in and --price-out"
        if price is None and self.budget.max_cost is not None:
            raise NetcogError(
                f"The price of {name} is not known, so --max-cost cannot be kept. "
                f"Give {flags}, in US dollars a million tokens, or limit --max-calls instead."
            )
        if price is None and name not in self._told_unpriced:
            self._told_unpriced.add(name)
            _log.warning("The price of %s is unknown, and so is the cost. Give %s.", name, flags)
        if price is not None and price != book.price_of(name):
            book.set_price(name, price)
        throttle = self._throttles.setdefault(name, Throttle(self._concurrency_for(name)))
        return Caller(name, address, price, book, self.budget, throttle)

    def _concurrency_for(self, name: str) -> int:
        """A model in this process already uses every core."""
        return self.choices.concurrency if name.startswith("openai:") and not self.is_offline else 1

    def _local(self, model: str) -> Backend:
        if model not in self._local_models:
            from netcog.minds.llm.local import LocalModel

            self._local_models[model] = LocalModel(model)
        return self._local_models[model]


def quoted_price(price_in: float, price_out: float, price_cached: float | None) -> Price:
    """Cached tokens cost as much as any others, unless they have a price of their own."""
    return Price(price_in, price_out, price_in if price_cached is None else price_cached)


def checked_mind_name(name: str) -> str:
    plugins, base = parts_of_mind(name.strip())
    provider, colon, model = base.partition(":")
    is_model = provider.lower() in ("openai", "hf") and model.strip() and model.isprintable()
    unknown = [one for one in plugins if one == RULES or not registry.lookup("mind", one)]
    if unknown or (colon and not is_model):
        typed, known = [*unknown, base][0], [*registry.of_kind("mind"), *KNOWN_ANSWER_MINDS]
        hint = did_you_mean(typed, known) or ("" if colon else f" Did you mean 'openai:{name}'?")
        raise NetcogError(
            f"There is no mind named '{typed}'.{hint} Use rules or openai:MODEL; or, for a wave, "
            f"hf:MODEL, {', '.join(KNOWN_ANSWER_MINDS)}. A mind of your own needs --plugin FILE."
        )
    if plugins and base in KNOWN_ANSWER_MINDS:
        raise NetcogError(f"{base} is a control, so no plug-in may change its answers.")
    if colon:
        return "+".join([*plugins, f"{provider.lower()}:{model.strip()}"])
    return "+".join(plugins) or base
