"""Whether to go to a gathering, and what to think of a policy."""

from netcog.minds.rules.days import usual_blocks
from netcog.minds.rules.routine import routine_of, sociability_of
from netcog.minds.rules.talk import familiarity
from netcog.minds.town_questions import Invite, Weigh
from netcog.town.agenda import SLEEPING, clip
from netcog.town.policy import Opinion, within_scale

# A first stance is mostly self-interest, partly politics, and a little whim.
_STAKE_WEIGHT, _LEANING_WEIGHT, _WHIM = 0.7, 0.3, 0.15
_LEAST_TEMPER, _MOST_TEMPER = 0.5, 1.2


def invite(question: Invite) -> bool:
    """Decide on an invitation. Decline if commitments or sleep take over half its time."""
    me, block, key = question.persona, question.block, question.key
    planned = question.agenda or usual_blocks(routine_of(me, ()), block.start, key)
    taken = (one for one in planned if one.fixed or one.activity == SLEEPING)
    clash = sum(
        (one.end - one.start).total_seconds() for one in clip(taken, block.start, block.end)
    )
    if 2 * clash > (block.end - block.start).total_seconds():
        return False
    if not question.is_protest:
        closeness = familiarity(me.name, question.inviter, question.memories)
        return key.happens(sociability_of(me) * (1 + closeness) / 2, "accept")
    view = question.view
    return (
        view is not None
        and view.stance < 0
        and key.happens(-(view.stance + view.mood) / 2, "accept")
    )


def weigh(question: Weigh) -> Opinion:
    """Form a first stance on the policy. Later changes come from talk, not from here."""
    held, key = question.opinion, question.key
    if held.stance is not None:
        return held
    stance = (
        _STAKE_WEIGHT * (question.stake or 0)
        + _LEANING_WEIGHT * held.leaning * question.policy.slant
        + _WHIM * (2 * key.unit("whim") - 1)
    )
    temper = _LEAST_TEMPER + (_MOST_TEMPER - _LEAST_TEMPER) * key.unit("temper")
    return Opinion(held.leaning, within_scale(held.mood + temper * stance), within_scale(stance))
