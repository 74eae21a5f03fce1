"""What a protocol file may say. docs/reference/experiments.md describes each key."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from netcog.acts.value_types import (
    MOST_STEPS,
    Folded,
    Length,
    Texts,
    Whole,
    Words,
    as_list,
    as_mistake,
    check_known,
    not_a_flag,
)
from netcog.core import registry
from netcog.engine.config import Settings
from netcog.experiment.protocols.events import Events
from netcog.experiment.protocols.outcomes import NOTHING, accuracy_among, least_to_ask
from netcog.memory.retrievers import checked_choice
from netcog.minds.factory import checked_mind_name
from netcog.minds.settings import SAVED_CHOICES, Choices
from netcog.store.config_changes import LARGEST_SEED, flat_changes, setting_in, settings_over
from netcog.survey.options import SWITCHES
from netcog.survey.tie_forms import checked_tie_form
from netcog.town.sources.generated.recipe import Recipe
from netcog.town.sources.problems import SourceError
from netcog.town.sources.toml_files import TomlTable, refuse_repeats
from netcog_analysis.experiment.design import Contrast
from netcog_analysis.experiment.outcome_names import DEFAULT_PRIMARY, PERCEIVED_OUTCOMES

MODEL_KEYS = (*SAVED_CHOICES, "prompts", "embedder")
BUDGET_KEYS = (
    "max_cost",
    "max_calls",
    "concurrency",
    "timeout",
    "max_tokens",
    "max_fallback_share",
)
CONTROL, PLACEBO, HUB, BROKER = "control", "placebo", "hub", "broker"
CROWD = "crowd"
MOST_REPLICATES = 1000
NOTHING_TO_COMPARE = (
    "there is nothing to compare. Have a control and another arm, or name the contrasts, or give "
    "a sweep or several survey_minds"
)


def _choices(keys: tuple[str, ...]) -> AfterValidator:
    def validate(values: dict[str, Any]) -> dict[str, Any]:
        for key, value in values.items():
            check_known(key, keys, "key")
            not_a_flag(value)
        try:
            return Choices.model_validate(values).model_dump(mode="json", exclude_unset=True)
        except ValidationError as error:
            first = error.errors()[0]
            problem = first["msg"].removeprefix("Value error, ")
            raise SourceError(f"{first['loc'][0]}: {problem}") from None

    return AfterValidator(validate)


def _town_changes(changes: dict[str, Any]) -> dict[str, Any]:
    checked = settings_over(Settings(), changes)
    return {key: setting_in(checked, key) for key in flat_changes(changes)}


_Steps = Annotated[Length, Field(ge=1, le=MOST_STEPS)]
_Mind = Annotated[str, as_mistake(checked_mind_name)]
_TownChanges = Annotated[dict[str, Any], as_mistake(_town_changes)]
_Dollars = Annotated[float, Field(ge=0, le=1e6)]


class Prices(TomlTable):
    price_in: _Dollars
    price_out: _Dollars
    price_cached: _Dollars | None = None


class Wave(TomlTable):
    respondents: Texts = Field(default=[])
    instrument_file: str | None = None
    max_memories: Whole | None = None
    retriever: Annotated[str, as_mistake(checked_choice)] | None = None
    sample: bool | None = None
    sample_respondents: Whole | None = None
    sample_people: Whole | None = None
    tie_form: Annotated[str, as_mistake(checked_tie_form)] | None = None
    pairwise: bool | None = None
    roster: bool | None = None
    reading_check: bool | None = None
    biography: bool | None = None
    times: bool | None = None
    conversations: bool | None = None
    memories: bool | None = None
    all_relevant: bool | None = None
    renamed: bool | None = None
    paraphrase: bool | None = None
    diagnostics: bool | None = None
    retrieval_log: bool | None = None

    @property
    def switches(self) -> dict[str, bool]:
        return self.model_dump(include=set(SWITCHES), exclude_none=True)


class Protocol(TomlTable):
    """What replicated and scripted protocols have in common."""

    mind: _Mind | None = None
    seed: Annotated[Whole, Field(ge=0, le=LARGEST_SEED)] = 0
    model: Annotated[dict[str, Any], _choices(MODEL_KEYS)] = Field(default={})
    budget: Annotated[dict[str, Any], _choices(BUDGET_KEYS)] = Field(default={})
    prices: dict[_Mind, Prices] = Field(default={})
    town_settings: _TownChanges = Field(default={})
    wave: Wave = Wave()


class ScriptedRun(TomlTable):
    name: str
    source: str
    do: Texts = Field(default=[])
    preflight: bool = False


class Scripted(Protocol):
    """Runs that are named and spelt out, rather than replicated."""

    run: Annotated[list[ScriptedRun], Field(min_length=1, max_length=12)]

    @model_validator(mode="after")
    def _has_no_repeats(self) -> Self:
        refuse_repeats([run.name for run in self.run], "run")
        return self


class Arm(TomlTable):
    target: str | None = None
    """`hub`, `broker`, `placebo` or an agent's name."""
    isolate: bool = True
    initiate_only: bool = False
    new_stream: bool = False
    town_settings: _TownChanges = Field(default={})
    event: Events = Field(default=[])


BUILT_IN_ARMS = {
    CONTROL: Arm(),
    **{role: Arm(target=role) for role in (PLACEBO, HUB, BROKER)},
    "sham": Arm(target=HUB, isolate=False, new_stream=True),
}


class TargetRule(TomlTable):
    ties: Literal["random", "name"] = "random"
    hub_is_broker: Literal["next", "same", "skip"] = "next"
    no_target: Literal["skip", "fail"] = "skip"


class Published(TomlTable):
    """Someone else's figure, which the report sets beside an arm's level of an outcome."""

    outcome: Folded
    arm: Folded = CONTROL
    value: float
    runs: Annotated[Whole, Field(ge=1)] | None = None
    """How many runs it is the mean of, if it comes from the same model as ours."""
    source: Annotated[str, Field(max_length=200)]


def _words(given: object) -> list[str]:
    """A list of words as it was typed, before it is checked."""
    return [str(one).strip().casefold() for one in (given if isinstance(given, list) else [given])]


class Replicated(Protocol):
    town: str | None = None
    generate: Recipe | None = None
    scenario: str | None = None
    """A file whose groups the generated town is made of."""
    from_runs: Texts = Field(default=[])
    description: Annotated[str, Field(max_length=1000)] | None = None
    survey_minds: Annotated[list[_Mind], BeforeValidator(as_list), Field(max_length=8)] = Field(
        default=[]
    )
    replicates: Annotated[Whole, Field(ge=1, le=MOST_REPLICATES)] | None = None
    burn_in: Annotated[Length, Field(ge=0, le=MOST_STEPS)] | None = None
    post_waves: Annotated[list[_Steps], BeforeValidator(as_list), Field(max_length=24)] = Field(
        default=[]
    )
    window: _Steps | None = None
    instruments: Words = Field(default=["all"])
    arms: Words = Field(default=[CONTROL, PLACEBO, HUB, BROKER])
    arm: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,29}$")], Arm] = Field(default={})
    targets: TargetRule = TargetRule()
    contrasts: Words = Field(default=[])
    primary_outcome: Folded = DEFAULT_PRIMARY
    event: Events = Field(default=[])
    sweep: dict[str, Any] = Field(default={})
    published: Annotated[list[Published], Field(max_length=100)] = Field(default=[])

    @model_validator(mode="before")
    @classmethod
    def _with_defaults_that_fit(cls, table: object) -> object:
        """Cheaper defaults for a whole-town outcome, which needs no isolation or tie question."""
        if not isinstance(table, dict):
            return table
        if _words(table.get("arms")) == [CONTROL] and not table.get("arm"):
            table = {"primary_outcome": accuracy_among(_words(table.get("instruments")))} | table
        if not isinstance(table.get("primary_outcome"), str):
            return table
        if (outcome := table["primary_outcome"].strip().casefold()) in PERCEIVED_OUTCOMES:
            return table
        has_own = isinstance(table.get("wave"), dict) and "instrument_file" in table["wave"]
        is_of_a_model = bool(registry.lookup("model", str(table.get("town")).strip()))
        least = least_to_ask(outcome, has_own=has_own, is_of_a_model=is_of_a_model)
        return {"arms": [CONTROL], "instruments": [least]} | table

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        sources = [key for key in ("town", "generate", "from_runs") if getattr(self, key)]
        if self.scenario and self.town == CROWD:  # The scenario's people, with no map.
            sources.remove("town")
        if self.scenario and sources != ["generate"]:
            sources.append("scenario")
        if len(sources) > 1:
            raise SourceError(f"give {sources[0]} or {sources[1]}, not both")
        if self.from_runs and self.n_replicates > len(self.from_runs):
            raise SourceError(
                f"replicates is {self.replicates}, but each needs a burn-in of its own and "
                f"from_runs has {len(self.from_runs)}. Add runs, or leave replicates out"
            )
        if not (self.from_runs or self.burn_in_steps or self.is_what_if):
            raise SourceError(
                "burn_in must be 1 or more, so that there is a network to shock. Or choose a "
                "primary_outcome of the whole town, such as knows_news or talk_d_prime"
            )
        if self.post_waves != sorted(set(self.post_waves)):
            raise SourceError("post_waves must rise, as in [600, 1200, 1800]")
        if self.waves_after and self.window_steps > self.waves_after[-1]:
            raise SourceError(
                f"the window of {self.window} steps would reach back before the shock even at the "
                f"last wave. Make it {self.waves_after[-1]} or less, or add a later post-wave"
            )
        if clash := self.arm.keys() & BUILT_IN_ARMS.keys():
            raise SourceError(f"'{min(clash)}' is a built-in arm. Give yours another name")
        for name in self.arms:
            check_known(name, {**BUILT_IN_ARMS, **self.arm}, "arm")
        for figure in self.published:
            check_known(figure.arm, self.chosen_arms, "arm")
        for names, kind in (
            (self.arms, "arm"),
            (self.survey_minds, "mind"),
            (self.contrasts, "contrast"),
        ):
            refuse_repeats(names, kind)
        if self.contrasts and not self._possible_contrasts():
            raise SourceError(
                f"the contrast '{self.contrasts[0]}' needs two arms. List both in arms"
            )
        for name in self.contrasts:
            check_known(name, self._possible_contrasts(), "contrast")
        if self.is_single_arm:
            return self
        if not self.chosen_contrasts:
            raise SourceError(f"{NOTHING_TO_COMPARE}{self._about_targets()}")
        compared = {arm for one in self.chosen_contrasts for arm in (one.arm, one.against)}
        if idle := [arm for arm in self.chosen_arms if arm not in compared]:
            raise SourceError(
                f"the arm '{idle[0]}' is in no contrast, so it would be run for nothing. Remove "
                f"it, or compare it{self._about_targets()}"
            )
        return self

    def _about_targets(self) -> str:
        return (
            f'. For {self.primary_outcome} an arm needs a target, as in target = "hub", perhaps '
            "with isolate = false. Or choose a primary_outcome of the whole town, such as "
            "knows_news or talk_d_prime"
        ) * (not self.is_what_if)

    @property
    def is_what_if(self) -> bool:
        return self.primary_outcome not in PERCEIVED_OUTCOMES

    @property
    def is_surveyed(self) -> bool:
        return self.instruments != [NOTHING]

    @property
    def is_single_arm(self) -> bool:
        """Such a protocol compares conditions or survey minds, and no arms."""
        return self.is_what_if and list(self.chosen_arms) == [CONTROL]

    @property
    def n_replicates(self) -> int:
        return self.replicates or len(self.from_runs) or 10

    @property
    def burn_in_steps(self) -> int:
        return (0 if self.from_runs else 1800) if self.burn_in is None else self.burn_in

    @property
    def waves_after(self) -> list[int]:
        """None, if a single arm's wave at the end of the burn-in is all that is compared."""
        if self.is_single_arm and not self.event and (self.burn_in_steps or self.from_runs):
            return self.post_waves
        return self.post_waves or [self.burn_in_steps or 1800]

    @property
    def window_steps(self) -> int:
        return self.window or next(iter(self.waves_after), self.burn_in_steps or 1800)

    @property
    def chosen_arms(self) -> Mapping[str, Arm]:
        """An arm that is declared is run, whether or not `arms` lists it."""
        return {name: (BUILT_IN_ARMS | self.arm)[name] for name in (*self.arms, *self.arm)}

    @property
    def chosen_contrasts(self) -> list[Contrast]:
        possible = self._possible_contrasts()
        if self.contrasts:
            return [possible[name] for name in self.contrasts]
        treated = [name for name in self.chosen_arms if name not in (CONTROL, PLACEBO)]
        usual = [f"{name}-{base}" for base in (CONTROL, PLACEBO) for name in treated]
        return [possible[name] for name in usual if name in possible]

    def _possible_contrasts(self) -> dict[str, Contrast]:
        arms = self.chosen_arms
        firsts = [name for name, arm in arms.items() if arm.target or arm.event or self.is_what_if]
        pairs = (Contrast(a, b) for a in firsts for b in arms if a != b)
        return {contrast.name: contrast for contrast in pairs}
