"""The `rules` mind: one plain function for each kind of question."""

from collections.abc import Callable, Collection
from concurrent.futures import Future
from typing import Any

from netcog.core import registry
from netcog.core.chance import Key
from netcog.minds import survey_questions as survey
from netcog.minds import town_questions as town
from netcog.minds.interface import Question, Reply
from netcog.minds.rules import answers, days, invitations_and_stances, reflecting, talk
from netcog.minds.system_questions import SystemQuestion
from netcog_analysis.base.vocabulary import RULES

_RULES: dict[type, Callable[[Any], Any]] = {
    town.PlanDay: days.plan_day,
    town.BreakDown: days.break_down,
    town.React: talk.react,
    town.Speak: talk.speak,
    town.Debrief: talk.debrief,
    town.Rate: reflecting.rate,
    town.Focus: reflecting.focus,
    town.Reflect: reflecting.reflect,
    town.Invite: invitations_and_stances.invite,
    town.Weigh: invitations_and_stances.weigh,
    SystemQuestion: lambda question: question.by_rule,
    survey.TieQuestion: answers.ties,
    survey.RankQuestion: answers.ranking,
    survey.GroupQuestion: answers.groups,
    survey.ScaleQuestion: answers.rating,
    survey.PairQuestion: answers.pair,
    survey.NewsQuestion: answers.has_heard,
    survey.AcquaintanceQuestion: answers.knows_of,
    survey.OpenQuestion: answers.interview,
}


def rules(question: Question[Any], usual: object = None) -> Any:
    """A seeded agent-based model. It is not a language model."""
    return _RULES[type(question)](question)


registry.register("mind", rules)


class RulesMind:
    """Keeps no state: each reply is a function of its question alone."""

    name = RULES

    def ask(self, question: Question[Reply]) -> Future[Reply]:
        future: Future[Reply] = Future()
        future.set_result(rules(question))
        return future

    def close(self) -> None:
        """Do nothing: this mind has no pending calls."""

    def forget_failures(self, keys: Collection[Key]) -> None:
        """Do nothing: this mind records no replies."""
