"""From the name given to `--mind` to a mind."""

from netcog.minds.interface import Mind
from netcog.minds.rules.mind import RulesMind
from netcog_analysis.errors import NetcogError, did_you_mean

DEFAULT_MIND = RulesMind.name


def make_mind(name: str) -> Mind:
    if name == RulesMind.name:
        return RulesMind()
    raise NetcogError(
        f"There is no mind named '{name}'.{did_you_mean(name, [RulesMind.name])} "
        f"Use --mind {RulesMind.name}."
    )
