"""Asking the experiment's model for a written summary. The analysis checks it and fills it in."""

from collections.abc import Callable, Mapping

from pydantic import BaseModel, Field

from netcog.core.chance import Key
from netcog.core.errors import NoAnswerError
from netcog.experiment.execution.gateway import Gateway
from netcog.minds.llm.calls import estimate_tokens
from netcog.minds.llm.forms import Form, FormQuestion
from netcog.minds.llm.mind import TRIES
from netcog.minds.llm.parsing import BadReplyError, Prose, pick
from netcog.minds.llm.schemas import one_of
from netcog.minds.settings import MindSettings
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment.narrative import Fact, Narrative, facts_of
from netcog_analysis.present.report.page import Finding

PURPOSE = "summary"
_MOST_TOKENS = 700
_MOST_FACTS = 40
_MOST_POINTS = 5
_PROMPT = """\
Summarise an experiment for a researcher. It compares scenarios ("arms") in a simulated town. It \
forecasts nothing, so do not say what would happen to real people.

What was done:
{treatments}

The tests. Each compares a first arm with a second on an outcome:
{facts}

Write up to {most} points, each of a sentence or so about a single test, and begin with a test \
that is not exploratory. A point is printed after its test's heading.
- Write no number, in digits or in words (such as one, half or nobody). Where a figure belongs, \
write {{first}}, {{second}} or {{difference}}. Each becomes what is shown above, with the name \
of its arm.
- Do not name any arm, or any outcome but the test's own. So avoid these words, unless they are in \
the name of that outcome: {reserved}.
- Claim a difference only where the heading says higher or lower.
For example: "It stood at {{first}}, against {{second}}. That is {{difference}}.\""""


class Point(BaseModel):
    test: str
    text: Prose


class Summary(BaseModel):
    points: list[Point] = Field(min_length=1, max_length=_MOST_POINTS)


def narrate(study: Study, mind: MindSettings, gateway: Callable[[], Gateway]) -> Narrative:
    """Ask a model for the summary. It never raises, and equal tables reuse the recorded reply."""
    if any(one.status == "unfinished" for one in study.replicates):
        return Narrative(mind.name, problem="It is asked for once no replicate is unfinished.")
    facts = dict(list(facts_of(study).items())[:_MOST_FACTS])
    if not facts:
        return Narrative(mind.name, problem="There is no result to sum up.")
    # Twice the reply's length leaves room for the schema, and for naming a fault.
    room = mind.context_tokens - 2 * _MOST_TOKENS
    while len(facts) > 1 and estimate_tokens(_prompt(study, facts)) > room:
        facts.popitem()
    form = Form(
        Summary, lambda reply: _read(reply, facts), _MOST_TOKENS, limits={"test": one_of([*facts])}
    )
    question = FormQuestion(key=Key(0, "", "", PURPOSE, 0), prompt=_prompt(study, facts), form=form)
    try:
        with gateway() as door:
            return Narrative(mind.name, door.ask(mind, question))
    except NoAnswerError as fault:
        problem = f"Its {TRIES} drafts failed the check, and were dropped. Of the last: {fault}."
    except NetcogError as error:
        problem = f"{error} The same command asks for it again."
    return Narrative(mind.name, problem=problem)


def _prompt(study: Study, facts: Mapping[str, Fact]) -> str:
    treatments = (
        f"- {arm or 'all arms'}: {' '.join(told)}"
        for arm, told in study.design.treatments.items()
        if told
    )
    tests = (
        f"{name}. {fact.heading} " + "; ".join(f"{{{k}}} = {v}" for k, v in fact.figures.items())
        for name, fact in facts.items()
    )
    reserved = ", ".join(sorted({word for fact in facts.values() for word in fact.others}))
    return _PROMPT.format(
        reserved=reserved,
        treatments="\n".join(treatments),
        facts="\n".join(tests),
        most=_MOST_POINTS,
    )


def _read(reply: Summary, facts: Mapping[str, Fact]) -> list[Finding]:
    points = [(facts[pick(point.test, facts)], point.text) for point in reply.points]
    for number, (fact, text) in enumerate(points, start=1):
        if fault := fact.fault_in(text):
            raise BadReplyError(f"in point {number}, {fault}")
    has_primary = any(fact.is_primary for fact in facts.values())
    if has_primary and not any(fact.is_primary for fact, _ in points):
        raise BadReplyError("it had only exploratory tests. Begin with T1")
    return [fact.filled(text) for fact, text in points]
