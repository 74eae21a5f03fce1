"""Which outcomes a protocol can have as its primary one, and what each needs."""

from collections.abc import Iterable, Mapping, Sequence, Set

from netcog.core import registry
from netcog.core.system import build
from netcog.engine.acts import POLICY_LABEL, Act, Gather
from netcog.engine.config import Settings
from netcog.engine.systems import measures_of
from netcog.survey.instruments import Instrument, layer_instruments
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.measure_names import names_by_group, outcome_of
from netcog_analysis.base.vocabulary import ACQUAINTANCE, INTERACTION_TIE, NEWS, SELF_POSITION
from netcog_analysis.experiment.design import Contrast
from netcog_analysis.experiment.outcome_names import OWN_ENDINGS, TIE_QUESTIONS, endings_of_own

NOTHING = "none"
"""As a protocol's only instrument, it means that no wave is taken."""
_ON_PERCEIVED_STANCES = ("assortativity_perceived", "assortativity_perceived_third_party")
_ON_PERCEIVED_LEANINGS = (
    "assortativity_leaning_perceived",
    "assortativity_leaning_perceived_third_party",
)
ON_PERCEIVED_TIES = (*_ON_PERCEIVED_STANCES, *_ON_PERCEIVED_LEANINGS)
_ACQUAINTANCE = ("mutual_acquaintance", "invented_acquaintance")
_OF_STORIES = ("knows", "reached", "crossed", "knew", "claims", "invented", "denied")
_OF_GATHERINGS = ("invited", "accepted", "present")
_OF_MOODS = ("mean_mood", "protesters", "assortativity_leaning", *_ON_PERCEIVED_LEANINGS)
_OF_STANCES = (
    "mean_stance",
    "polarisation",
    "bimodality",
    "between_groups",
    "extremity",
    "assortativity_true",
    *_ON_PERCEIVED_STANCES,
)
_INSTRUMENTS = {
    **dict.fromkeys(_ACQUAINTANCE, ACQUAINTANCE),
    **dict.fromkeys(ON_PERCEIVED_TIES, INTERACTION_TIE),
}


def instrument_for(outcome: str) -> str | None:
    """The instrument that an outcome needs. None if the log gives it."""
    if registered := registry.lookup("outcome", outcome):
        needed: str | None = registered.options["needs"]
        return needed
    is_claimed = outcome.startswith(("claims_", "invented_", "denied_"))
    return _INSTRUMENTS.get(outcome, NEWS if is_claimed else None)


def needs_target(outcome: str) -> bool:
    registered = registry.lookup("outcome", outcome)
    return bool(registered and registered.options["needs_target"])


def needs_pair(outcome: str) -> bool:
    registered = registry.lookup("outcome", outcome)
    return bool(registered and registered.options.get("needs_pair"))


def accuracy_among(instruments: Sequence[str]) -> str:
    """The primary outcome of a comparison that names none: how well its first ties are known."""
    prefixes = {question: prefix for prefix, question in TIE_QUESTIONS.items()}
    asked = (prefixes[one] for one in instruments if one in prefixes)
    return f"{next(asked, 'talk')}_pooled_mcc"


def own_outcome_names(instruments: Iterable[Instrument]) -> dict[str, str]:
    """The outcomes of the user's own instruments and of systems', each with its instrument."""
    return {
        f"{one.name}_{ending}": one.name
        for one in (*layer_instruments(), *instruments)
        for ending in endings_of_own(one.form, one.truth)
    }


def least_to_ask(outcome: str, *, has_own: bool, is_of_a_model: bool) -> str:
    """The fewest instruments for an outcome. In a town, a wave also records the true network."""
    if not instrument_for(outcome) and (has_own or outcome in own_outcome_names(())):
        for ending in (one for one in OWN_ENDINGS if outcome.endswith(f"_{one}")):
            return outcome.removesuffix(f"_{ending}")
    is_of_spread = outcome.startswith(
        tuple(f"{kind}_" for kind in (*_OF_STORIES, *_OF_GATHERINGS, "stance"))
    )
    is_of_spread |= outcome in (*_OF_MOODS, *_OF_STANCES)
    needs_no_wave = is_of_a_model and not registry.lookup("outcome", outcome)
    otherwise = NOTHING if needs_no_wave else SELF_POSITION
    return instrument_for(outcome) or (NEWS if is_of_spread else otherwise)


def possible_outcomes(
    stories: Mapping[str, Act], groups: Iterable[str], *, has_moods: bool
) -> list[str]:
    """The outcomes that these stories and groups allow. `stories` is by label, of all arms."""
    groups, names = list(groups), list[str]()
    for label, act in stories.items():
        kinds = (*_OF_STORIES, *(_OF_GATHERINGS if isinstance(act, Gather) else ()))
        names += (f"{kind}_{label}" for kind in kinds if groups or kind != "crossed")
    if POLICY_LABEL in stories:
        names += (*_OF_STANCES, *names_by_group("stance", tuple(groups)).values())
    names += _OF_MOODS * has_moods
    return [*names, *_ACQUAINTANCE, *registry.of_kind("outcome")]


def measure_names(settings: Settings, model: str, groups: Sequence[str]) -> list[str]:
    """The outcomes that the systems give."""
    names = [
        outcome_of("" if name == model else name, measure)
        for name, its_settings in settings.systems.items()
        for measure in measures_of(name, build(name, its_settings), groups)
    ]
    if taken := [name for name in names if registry.lookup("outcome", name)]:
        raise NetcogError(f"there is an outcome named '{taken[0]}' already. Rename that measure.")
    return names


def check_comparable(
    outcome: str, contrasts: Sequence[Contrast], with_policy: Set[str], with_moods: Set[str]
) -> None:
    """Refuse an outcome that no contrast has in both arms, since it would give no result."""
    if outcome in _OF_STANCES or outcome.startswith("stance_"):
        arms, fix = with_policy, "the policy. Compare two arms that announce it, or use mean_mood"
    elif outcome in _OF_MOODS and outcome != "protesters":
        arms, fix = with_moods, 'opinions. Put opinions = "mind" under [town_settings]'
    else:
        return
    if not any({one.arm, one.against} <= arms for one in contrasts):
        raise NetcogError(
            f"the primary outcome {outcome} would be undefined in every contrast, because one of "
            f"its arms is without {fix}."
        )
