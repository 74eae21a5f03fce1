"""What a user can choose about a mind, from flags, a settings file or Python."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
)

from netcog.town.sources.toml_files import toml_in
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.vocabulary import RULES, parts_of_mind

LOCAL_EMBEDDER = "wordllama"
PRICE_KEYS = ("price_in", "price_out", "price_cached")
SAVED_CHOICES = ("temperature", "top_p", "reasoning_effort", "context_tokens", "extra_body")
"""Those of `Choices` that go into `MindSettings` as they are."""

_LONGEST_EXTRA_BODY = 10_000
# With these changed, the budget could not be kept or the reply could not be read.
_OUR_FIELDS = {
    *("model", "messages", "stream", "n", "seed", "response_format"),
    *("max_tokens", "max_completion_tokens", "logprobs", "top_logprobs"),
}
_SECRET = re.compile(
    r'(?<!cache.)key":|(token|secret|password|authorization|credentials?)":|"(sk-|bearer )', re.I
)


@dataclass(frozen=True)
class MindSettings:
    """The choices that change a mind's answers. They are saved with each checkpoint and wave."""

    name: str = RULES
    temperature: float | None = None
    top_p: float | None = None
    reasoning_effort: str | None = None
    context_tokens: int = 4096
    """Ollama's default, which it overflows in silence."""
    prompts: dict[str, str] = field(default_factory=dict)
    """The texts from `--prompts`, by file name."""
    folder_prompts: dict[str, str] = field(default_factory=dict)
    """The texts from the checkout's override folder, as last seen."""
    extra_body: dict[str, Any] = field(default_factory=dict)
    """Fields that the server wants in every request."""

    @property
    def plugins(self) -> list[str]:
        """The plug-in minds around the `base`, outermost first."""
        return parts_of_mind(self.name)[0]

    @property
    def base(self) -> "MindSettings":
        """The mind that answers what the plug-ins leave to it."""
        return replace(self, name=parts_of_mind(self.name)[1])

    @property
    def provider(self) -> str:
        return parts_of_mind(self.name)[1].partition(":")[0]

    @property
    def model(self) -> str:
        """Empty unless a language model answers."""
        return parts_of_mind(self.name)[1].partition(":")[2]

    @property
    def overrides(self) -> dict[str, str]:
        return self.folder_prompts | self.prompts


def _fields_in(given: object) -> object:
    """A flag gives them as JSON."""
    try:
        return json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        raise ValueError("""write it as JSON, as in '{"enable_thinking": false}'""") from None


def _safe_to_send(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    text = json.dumps(fields, allow_nan=False)
    if len(text) > _LONGEST_EXTRA_BODY:
        raise ValueError(f"it must have at most {_LONGEST_EXTRA_BODY:,} characters")
    if ours := fields.keys() & _OUR_FIELDS:
        raise ValueError(f"netcog decides '{min(ours)}' itself, so leave it out")
    if _SECRET.search(text):
        raise ValueError("it is saved with the run, so it cannot hold a key. Set OPENAI_API_KEY")
    return fields


_Dollars = Annotated[float, Field(ge=0, le=1e6)]
_ExtraBody = Annotated[
    dict[str, JsonValue], BeforeValidator(_fields_in), AfterValidator(_safe_to_send)
]


class Choices(BaseModel):
    """None means "not given". docs/reference/models.md describes each."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    mind: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(gt=0, le=1)] | None = None
    reasoning_effort: str | None = None
    context_tokens: Annotated[int, Field(ge=2048, le=10**7)] | None = None
    extra_body: _ExtraBody | None = None
    prompts: Path | None = None
    embedder: str | None = None
    town: dict[str, Any] = {}
    """Changes to the engine's `Settings`, which checks them."""

    base_url: str | None = None
    concurrency: Annotated[int, Field(ge=1, le=512)] = 16
    timeout: Annotated[float, Field(gt=0, le=3600)] = 120
    max_tokens: Annotated[int, Field(ge=1, le=10**6)] | None = None
    price_in: _Dollars | None = None
    price_out: _Dollars | None = None
    price_cached: _Dollars | None = None
    price_embedding: _Dollars | None = None
    max_cost: _Dollars | None = None
    max_calls: Annotated[int, Field(ge=0)] | None = None
    max_fallback_share: Annotated[float, Field(ge=0, le=1)] | None = None

    def updated(self, given: Mapping[str, Any]) -> "Choices":
        """With other values on top. Prices belong to a model, so they go when the mind changes."""
        values = self.model_dump(exclude_unset=True)
        if self.mind and not has_same_base(str(given.get("mind", self.mind)), self.mind):
            values |= dict.fromkeys(PRICE_KEYS)
        return _checked(values | dict(given), None)


def has_same_base(one: str, other: str) -> bool:
    return parts_of_mind(one)[1] == parts_of_mind(other)[1]


def read_choices(file: Path | None, given: Mapping[str, Any]) -> Choices:
    """The settings file's values, with those `given` on top."""
    choices = Choices() if file is None else _checked(_read_settings(file), file)
    choices = choices.updated({key: value for key, value in given.items() if value is not None})
    if (choices.price_in is None) != (choices.price_out is None):
        raise NetcogError("Give both --price-in and --price-out, in US dollars a million tokens.")
    return choices


def _read_settings(file: Path) -> dict[str, Any]:
    table = toml_in(file, max_megabytes=1)
    values = {key.strip().casefold().replace("-", "_"): value for key, value in table.items()}
    if len(values) < len(table):
        raise NetcogError(f"{file} gives one setting twice, in two spellings. Remove one.")
    if isinstance(values.get("prompts"), str):
        values["prompts"] = file.parent / Path(values["prompts"]).expanduser()
    return values


def _checked(values: Mapping[str, Any], file: Path | None) -> Choices:
    def label(key: str) -> str:
        return f"{file}, '{key}'" if file else f"--{key.replace('_', '-')}"

    for key, value in values.items():
        if key.endswith("key"):
            raise NetcogError(f"{label(key)}: keys do not belong here. Set OPENAI_API_KEY instead.")
        if key not in Choices.model_fields:
            raise NetcogError(
                f"{label(key)} is not a setting.{did_you_mean(key, Choices.model_fields)} "
                f"The settings are {', '.join(Choices.model_fields)}."
            )
        if isinstance(value, bool):
            raise NetcogError(f"{label(key)}: give a number or text, not true or false.")
    try:
        return Choices.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise NetcogError(f"{label(str(first['loc'][0]))}: {problem}.") from None
