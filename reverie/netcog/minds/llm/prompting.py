"""From any question to the text that is sent, cut to fit the context, and back to a reply."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from netcog.minds.interface import Question
from netcog.minds.llm.calls import Completion, estimate_tokens
from netcog.minds.llm.forms import Form, FormQuestion
from netcog.minds.llm.parsing import BadReplyError, check_stop, parse
from netcog.minds.llm.schemas import Schema, sketch, strict_schema
from netcog.minds.llm.survey_forms import survey_form
from netcog.minds.llm.town_forms import town_forms
from netcog.minds.settings import MindSettings
from netcog.minds.survey_questions import NewsQuestion, PairQuestion, SurveyQuestion
from netcog.minds.system_questions import SystemQuestion
from netcog.minds.templates import Templates
from netcog_analysis.base.errors import NetcogError

SHARES = (1.0, 0.8, 0.6, 0.45, 0.3, 0.2, 0.1)
# Tokens reserved for the chat template, and for the fault that a retry's prompt names.
_SPARE_TOKENS = 120


@dataclass(frozen=True)
class Task:
    purpose: str
    text: str
    schema: Schema | None
    """None for a question that is answered by the probability of yes."""
    max_tokens: int
    read: Callable[[Completion], Any]

    @property
    def tokens_needed(self) -> int:
        """The context needed, counting the schema, which some servers need in the prompt."""
        schema = estimate_tokens(str(self.schema)) if self.schema else 0
        return estimate_tokens(self.text) + schema + self.max_tokens + _SPARE_TOKENS


class Prompter:
    def __init__(self, settings: MindSettings) -> None:
        self._context = settings.context_tokens
        self._templates = Templates(settings.overrides)
        self._forms = town_forms(settings.overrides)

    def task_for(self, question: Question[Any]) -> Task:
        if isinstance(question, SurveyQuestion):
            return survey_task(question)
        purpose = question.key.purpose
        if isinstance(question, FormQuestion):
            return _json_task(purpose, question.prompt, question.form)
        kind = question.kind if isinstance(question, SystemQuestion) else purpose
        for share in SHARES:
            form = self._forms[kind](question, share)
            text = self._templates.render(f"town_{kind}.txt", **form.slots)
            task = _json_task(purpose, text, form)
            if task.tokens_needed <= self._context:
                return task
        raise too_long(task, self._context)


def survey_task(question: SurveyQuestion[Any]) -> Task:
    if question.is_by_probability:
        read = _probability if isinstance(question, PairQuestion) else partial(_yes_or_no, question)
        return Task(question.instrument, question.prompt, None, 1, read)
    task = _json_task(question.instrument, question.prompt, survey_form(question))
    if isinstance(question, PairQuestion):
        return replace(task, read=partial(_word_or_json, task.read))
    return task


def _word_or_json(read_json: Callable[[Completion], float], completion: Completion) -> float:
    """A bare yes or no is a whole answer, so a model need not manage JSON to give one."""
    word = completion.text.strip(" \n.!*\"'").casefold()
    is_bare = completion.stop == "finished" and word in ("yes", "no")
    return float(word == "yes") if is_bare else read_json(completion)


def too_long(task: Task, context: int) -> NetcogError:
    return NetcogError(
        f"The prompt for '{task.purpose}' needs about {task.tokens_needed:,} tokens at its "
        f"shortest, and the context is {context:,}. Raise --context-tokens if the model has more, "
        "or shorten the prompt."
    )


def _json_task(purpose: str, text: str, form: Form[Any]) -> Task:
    schema = strict_schema(form.reply_type, form.limits)
    if form.is_sketched:
        text = f"{text}\n\nReply with one line of JSON and nothing else: {sketch(schema)}"

    def read(completion: Completion) -> Any:
        return form.read(parse(completion, text, form.reply_type))

    return Task(purpose, text, schema, form.max_tokens, read)


def _yes_or_no(question: SurveyQuestion[Any], completion: Completion) -> bool | dict[str, bool]:
    is_yes = _probability(completion) > 0.5
    return is_yes if isinstance(question, NewsQuestion) else dict.fromkeys(question.names, is_yes)


def _probability(completion: Completion) -> float:
    check_stop(completion)
    if completion.p_yes is None:
        raise BadReplyError("it did not begin with yes or no")
    return completion.p_yes
