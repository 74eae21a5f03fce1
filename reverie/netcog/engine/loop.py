"""The step loop. It alone writes the world; minds answer beside it, in any order."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, assert_never

from netcog.core.chance import Key
from netcog.core.errors import MindStoppedError, NoAnswerError
from netcog.engine import (
    conversation,
    gatherings,
    opinions,
    perception,
    planning,
    reflection,
    systems,
    walking,
)
from netcog.engine.journal import EventKind
from netcog.engine.pending_decisions import consider_stories
from netcog.engine.state import OpenQuestion
from netcog.engine.world import World
from netcog.minds import town_questions as asked
from netcog.minds.interface import Mind, TownQuestion
from netcog.minds.replies import FaultWatch, arrives, checked_reply
from netcog.minds.system_questions import SystemQuestion


def _walk(world: World) -> None:
    for agent in walking.move_walkers(world):
        # Someone else who arrives at this step may just have been drawn into the talk.
        if agent.talk == agent.name:
            conversation.ask_for_line(world, agent)


def _start_next_actions(world: World) -> None:
    state = world.state
    for name in sorted(world.alarms.pop(state.step, ())):
        if state.agents[name].wake_at == state.step:
            planning.follow_agenda(world, state.agents[name])


def _skip_town_life(world: World) -> None:
    """In a model nobody rates their memories or reflects, so nothing should queue up for it."""
    for name in world.state.remembered:
        world.state.agents[name].unrated.clear()
    world.state.remembered.clear()


_TOWN_PHASES = (
    (opinions.begin, planning.ask_for_day_plans, _walk),
    (
        _start_next_actions,
        conversation.keep_meetings,
        consider_stories,
        gatherings.take_attendance,
        perception.perceive,
        reflection.take_stock,
    ),
)
"""Those that come before the replies take effect, and those that come after."""
_MODEL_PHASES = ((opinions.begin,), (consider_stories, _skip_town_life))


class Loop:
    def __init__(self, world: World, mind: Mind, watch: FaultWatch | None = None) -> None:
        """The watch is not saved, so it never changes how a run unfolds."""
        self.world, self.mind, self._watch = world, mind, watch
        self.is_mid_step = False
        """True only if a step broke off, leaving a world that must not be saved."""
        self.awaited: Key | None = None
        """The question that the town is standing still for, if any."""
        self._futures: dict[Key, Future[Any]] = {}
        world.unsent = world.open_questions()
        world.systems.start(world.config.settings.systems)

    def advance(self, should_stop: Callable[[], bool] = lambda: False) -> bool:
        """Take one whole step, or none if told to stop while waiting for a reply."""
        world, state = self.world, self.world.state
        self._send_questions()
        # Every reply that is due is in hand before anything changes.
        due = state.open_questions.get(state.step + 1, [])
        if not all(self._arrives(item.question.key, should_stop) for item in due):
            return False
        outcomes = [self._outcome_of(item.question) for item in due]
        if due and self._watch:
            kinds, faults = (
                (one.question.key.purpose for one in due),
                (fault for _, fault in outcomes),
            )
            self._stop_on(self._watch.complaint_after(zip(kinds, faults, strict=True)))

        self.is_mid_step = True
        state.step += 1
        world.now = world.clock.time_at(state.step)
        state.open_questions.pop(state.step, None)
        before, after = _MODEL_PHASES if world.town.model else _TOWN_PHASES
        for phase in before:
            phase(world)
        for item, (reply, fault) in zip(due, outcomes, strict=True):
            self._take_effect(item, reply, fault)
        for phase in (*after, systems.take_turns):
            phase(world)
        self.is_mid_step = False
        return True

    def _arrives(self, key: Key, should_stop: Callable[[], bool]) -> bool:
        future = self._futures[key]
        self.awaited = None if future.done() else key
        try:
            return arrives(future, should_stop)
        finally:
            self.awaited = None

    def _send_questions(self) -> None:
        for question in self.world.unsent:
            self._futures[question.key] = self.mind.ask(question)
        self.world.unsent.clear()

    def _outcome_of(self, question: TownQuestion[Any]) -> tuple[Any, str | None]:
        try:
            return checked_reply(question, self._futures[question.key]), None
        except NoAnswerError as error:
            return question.fallback(), str(error) or "no answer"

    def _take_effect(self, item: OpenQuestion, reply: Any, fault: str | None) -> None:
        world, question = self.world, item.question
        agent = world.state.agents[question.key.agent]
        del self._futures[question.key]
        world.close_question(agent.name, question.key.purpose)
        if fault is not None:
            world.state.n_fallbacks += 1
            world.log(EventKind.FALLBACK, agent, question=question.key.purpose, fault=fault)
        match question:
            case asked.PlanDay():
                planning.adopt_day_plan(world, agent, reply)
            case asked.BreakDown():
                planning.adopt_actions(world, agent, question.block, reply)
            case asked.React():
                conversation.act_on_reaction(world, agent, reply)
            case asked.Speak():
                conversation.say(world, agent, question, reply)
            case asked.Debrief():
                assert item.about is not None
                conversation.keep_takeaway(world, agent, question.company, item.about, reply)
            case asked.Rate():
                reflection.adopt_ratings(world, agent, question, reply)
            case asked.Focus():
                reflection.reflect_on(world, agent, reply)
            case asked.Reflect():
                reflection.keep_insights(world, agent, question, reply)
            case asked.Invite():
                gatherings.answer(world, agent, question.story, accepts=reply)
            case asked.Weigh():
                opinions.adopt(world, agent, question, reply)
            case SystemQuestion():
                systems.take_reply(world, question, reply)
            case _:
                assert_never(question)

    def _stop_on(self, complaint: str | None) -> None:
        """Stop before the fallbacks take effect, so that the town does not go on with them."""
        if complaint:
            self.mind.forget_failures([question.key for question in self.world.open_questions()])
            raise MindStoppedError(
                f"Too many fallbacks with the mind {self.mind.name}: {complaint}"
            )
