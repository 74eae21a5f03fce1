"""Making up one's mind about a policy or an invitation, once there is a quiet moment."""

from netcog.engine import gatherings, opinions
from netcog.engine.world import World


def consider_stories(world: World) -> None:
    """Decide on stories one at a time, in the order heard, so a policy precedes its protest."""
    state = world.state
    waiting, state.to_consider = state.to_consider, []
    for name, label in waiting:
        agent, story = state.agents[name], state.stories[label]
        is_busy = world.is_thinking(agent, "weigh") or world.is_thinking(agent, "invite")
        if is_busy or agent.talk is not None:
            state.to_consider.append((name, label))
        elif story.kind == "policy":
            opinions.weigh(world, agent)
        else:
            gatherings.consider(world, agent, story)
