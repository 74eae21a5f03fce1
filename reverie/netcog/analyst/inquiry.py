"""The loop in which a model calls one tool at a time, until it answers or runs out of steps."""

import json
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from netcog.analyst import transcript
from netcog.analyst.results import Result
from netcog.analyst.subject import Subject
from netcog.analyst.tables import FROM_THE_LOG, ROWS, USUAL_COLUMNS
from netcog.analyst.tools import AnyTool, Tool
from netcog.analyst.transcript import Claim, Exchange
from netcog.core.chance import Key
from netcog.core.errors import MindStoppedError, NoAnswerError
from netcog.minds.factory import MindFactory
from netcog.minds.interface import Mind
from netcog.minds.llm.forms import Form, FormQuestion
from netcog.minds.llm.parsing import BadReplyError, Prose, Whole
from netcog.minds.llm.prompting import Prompter, too_long
from netcog.minds.llm.schemas import one_of, whole_number
from netcog.minds.settings import MindSettings
from netcog.minds.templates import OF_THE_ANALYST, Templates, shorten
from netcog.store.ledger import open_calls
from netcog.store.storage import Storage, holding_lock
from netcog_analysis.base.errors import NetcogError

USUAL_STEPS, MOST_STEPS = 6, 30
LONGEST_QUESTION = 1000
_REPLY_TOKENS, _MOST_CLAIMS = 350, 4
_EXCHANGES_SHOWN, _NAMES_LISTED = 2, 40


class _Claim(BaseModel):
    result: Whole
    text: Prose


class Answer(BaseModel):
    tool: Literal["answer"]
    claims: list[_Claim] = Field(max_length=_MOST_CLAIMS)


def _step_of(calls: Any) -> type[BaseModel]:
    return create_model("Step", thought=(str, Field(max_length=300)), call=(calls, ...))


_FIRST, _ANY, _LAST = _step_of(AnyTool), _step_of(AnyTool | Answer), _step_of(Answer)


def inquire(
    storage: Storage,
    name: str,
    question: str,
    factory: MindFactory,
    *,
    most_steps: int = USUAL_STEPS,
    follows_on: bool = False,
    on_result: Callable[[int, Result], None] = lambda number, result: None,
) -> Exchange:
    """Answer one question, and keep the exchange. One that `follows_on` is shown the last two."""
    question = " ".join(question.encode(errors="replace").decode().split())
    if not 0 < len(question) <= LONGEST_QUESTION:
        raise NetcogError(f"Ask a question of 1 to {LONGEST_QUESTION:,} characters.")
    settings = factory.settings_over(MindSettings(temperature=0))
    if settings.provider != "openai" or settings.plugins:
        raise NetcogError("The analyst is a language model. Name one, as in --mind openai:MODEL.")
    if name not in storage.experiment_names():
        storage.folder_of(name)
    (folder := storage.inquiries_of(name)).mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        busy = f"Another question about '{name}' is being answered. Wait for it."
        stack.enter_context(holding_lock(folder / ".inquiry.lock", busy))
        calls, earlier = stack.enter_context(open_calls(folder)), transcript.read_exchanges(folder)
        subject = Subject(storage, name, factory, calls.path, stack)
        mind = stack.enter_context(closing(factory.mind(settings, calls.book)))
        exchange = Exchange(1 + max((x.number for x in earlier), default=0), question, mind.name)
        shown = earlier[-_EXCHANGES_SHOWN:] * follows_on
        try:
            _Loop(subject, mind, settings, exchange, shown).run(most_steps, on_result)
        except MindStoppedError as error:
            exchange.problem = str(error)
            raise
        finally:
            if exchange.results:
                transcript.keep(folder, exchange)
    return exchange


@dataclass
class _Loop:
    subject: Subject
    mind: Mind
    settings: MindSettings
    exchange: Exchange
    earlier: list[Exchange]
    _n_refused: int = 0

    def run(self, most_steps: int, on_result: Callable[[int, Result], None]) -> None:
        exchange, is_going_round = self.exchange, False
        for step in range(most_steps + 1):
            try:
                is_last = is_going_round or step == most_steps
                reply = self.mind.ask(self._question(is_last=is_last)).result()
            except NoAnswerError as fault:
                # Its fault is not shown if it has a number, since that would show the number.
                exchange.problem = (
                    f"Claims were refused, for a number that no tool gave: {self._n_refused}."
                    if self._n_refused
                    else f"The model gave no usable reply: {fault}."
                )
                return
            if isinstance(reply.call, Answer):
                exchange.problem = "The tools did not give an answer." * (not exchange.claims)
                return
            # A model that repeats a call goes on repeating it, so it is told to answer.
            if is_going_round := _as_text(reply.call) in (one.call for one in exchange.results):
                continue
            try:
                result = reply.call.use(self.subject)
            except MindStoppedError:
                raise
            except NetcogError as error:
                result = Result(shorten(str(error), 600), is_refusal=True)
            exchange.results.append(
                replace(result, call=_as_text(reply.call), thought=reply.thought)
            )
            on_result(step + 1, exchange.results[-1])

    def _read(self, reply: Any) -> Any:
        """The sound claims of an answer are kept, in case no later try does better."""
        results = self.exchange.results
        self.exchange.claims, self._n_refused = [], 0
        if isinstance(reply.call, Tool):
            return reply
        faults = []
        for claim in reply.call.claims:
            is_cited = 0 < claim.result <= len(results)
            fault = (
                results[claim.result - 1].fault_in(claim.text)
                if is_cited
                else "there is no such result"
            )
            if fault:
                faults.append(f"in the claim on result {claim.result}, {fault}")
            else:
                self.exchange.claims.append(Claim(claim.text, claim.result))
        if faults:
            self._n_refused = len(faults)
            raise BadReplyError(faults[0])
        return reply

    def _question(self, *, is_last: bool) -> FormQuestion[Any]:
        subject, results = self.subject, self.exchange.results
        limits = {"table": one_of([*subject.tables]), "result": whole_number(1, len(results))}
        limits |= {"story": one_of([*subject.log.stories])} if subject.log.stories else {}
        shape = _LAST if is_last else _ANY if results else _FIRST
        form = Form(shape, self._read, _REPLY_TOKENS, limits=limits, is_sketched=False)
        described = FROM_THE_LOG | {k: v for k, v in USUAL_COLUMNS.items() if k in subject.tables}
        templates, prompter = Templates(self.settings.overrides), Prompter(self.settings)
        # The oldest results give way first, if the context cannot hold them all.
        for n_left_out in range(max(len(results), 1)):
            prompt = templates.render(
                f"{OF_THE_ANALYST}.txt",
                tables={name: ", ".join(columns.split()) for name, columns in described.items()},
                rows=ROWS,
                other_tables=[one for one in subject.tables if one not in described][
                    :_NAMES_LISTED
                ],
                runs=subject.runs[:_NAMES_LISTED] * subject.is_experiment,
                run=subject.run,
                stories=[*subject.log.stories],
                earlier=[
                    (_data(x.question), _data([c.text for c in x.claims])) for x in self.earlier
                ],
                question=_data(self.exchange.question),
                results=[(n, one.call, _shown(one)) for n, one in enumerate(results, 1)][
                    n_left_out:
                ],
                is_last=is_last,
            )
            key = Key(0, sha256(prompt.encode()).hexdigest()[:16], "", OF_THE_ANALYST, 0)
            question = FormQuestion(key=key, prompt=prompt, form=form)
            if (task := prompter.task_for(question)).tokens_needed <= self.settings.context_tokens:
                return question
        raise too_long(task, self.settings.context_tokens)


def _data(value: object) -> str:
    """As JSON, so that what an agent or a document says cannot pass for part of the prompt."""
    return json.dumps(value, ensure_ascii=False)


def _as_text(call: BaseModel) -> str:
    return _data({key: value or None for key, value in call.model_dump().items()})


def _shown(result: Result) -> str:
    rows = [dict(zip(result.header, row, strict=True)) for row in result.rows]
    note = {"error" if result.is_refusal else "note": result.note} if result.note else {}
    return _data(note | ({"rows": rows} if rows else {}))
