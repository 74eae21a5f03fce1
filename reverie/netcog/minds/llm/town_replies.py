"""The typed replies to the town's prompts.

No text has a `maxLength`. A server that enforces one closes the string in mid-word, and the reply
then looks whole. The cap on tokens is the only limit, and a reply that reaches it is asked again.
"""

from typing import Annotated

from pydantic import BaseModel, Field

from netcog.minds.llm.parsing import NOT_BOOLEAN, Prose, Whole
from netcog.minds.town_questions import MOST_IMPORTANT, MOST_TOPICS

OPINION_POINTS = 10
MOST_PLAN_ENTRIES = 12
_MOST_STEPS = 3
_MOST_CITED = 4

_Phrase = Annotated[Prose, Field(description="a few words, the first ending in -ing")]
_Hour = Annotated[int, Field(ge=0, le=23), NOT_BOOLEAN]
_Minute = Annotated[int, Field(ge=0, le=59), NOT_BOOLEAN]
_Signed = Annotated[int, Field(ge=-OPINION_POINTS, le=OPINION_POINTS), NOT_BOOLEAN]
_Minutes = Annotated[int, Field(ge=1, le=480), NOT_BOOLEAN]
_Citations = Annotated[list[Whole], Field(json_schema_extra={"maxItems": _MOST_CITED})]
# An entry is one string, because an object's keys would cost more tokens than its values. A place
# has at most one colon, or a small model may keep adding rooms to "home: kitchen".
_ACTIVITY, _NAME = r'[^@"\\\n]+', r'[^@:"\\\n]+'
_PlanEntry = Annotated[
    Prose,
    Field(
        description='"HH:MM activity @ place"',
        json_schema_extra={"pattern": rf"^[0-2][0-9]:[0-5][0-9] {_ACTIVITY} @ {_NAME}(:{_NAME})?$"},
    ),
]


class DayPlan(BaseModel):
    plan: list[_PlanEntry] = Field(
        min_length=1, json_schema_extra={"minItems": 4, "maxItems": MOST_PLAN_ENTRIES}
    )


class Actions(BaseModel):
    steps: list[_Phrase] = Field(min_length=1, json_schema_extra={"maxItems": _MOST_STEPS})


class Detour(BaseModel):
    activity: _Phrase
    place: str
    minutes: _Minutes


class Outing(BaseModel):
    hour: _Hour
    minute: _Minute
    activity: _Phrase
    place: str
    minutes: _Minutes


class Decision(BaseModel):
    talk_to: Annotated[str, Field(description='a name, or "nobody"')] | None
    change: Detour | None = None


class Turn(BaseModel):
    """The move comes first. A model that is asked after its line never says that it has done."""

    move: str
    say: Annotated[Prose, Field(description="a short line")]
    invitation: Outing | None = None


class TurnWithNews(Turn):
    passes_on: _Citations = []


class Afterthought(BaseModel):
    summary: Prose
    change: Outing | None = None


class Ratings(BaseModel):
    """Memories by number. Without a limit, a small model lists nearly all of them."""

    important: _Citations
    worth_remembering: _Citations


class RatingOfEach(BaseModel):
    ratings: list[Annotated[int, Field(ge=1, le=MOST_IMPORTANT), NOT_BOOLEAN]]


class Topics(BaseModel):
    questions: list[Prose] = Field(json_schema_extra={"minItems": 1, "maxItems": MOST_TOPICS})


class Rsvp(BaseModel):
    going: bool


class Position(BaseModel):
    leaning: _Signed
    stance: _Signed
    mood: _Signed


class Conclusion(BaseModel):
    text: Prose
    evidence: Annotated[_Citations, Field(json_schema_extra={"minItems": 1})]


class Conclusions(BaseModel):
    insights: list[Conclusion] = Field(json_schema_extra={"maxItems": 4})
