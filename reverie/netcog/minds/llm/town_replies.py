"""The typed replies to the town's prompts."""

from typing import Annotated

from pydantic import BaseModel, Field

from netcog.minds.llm.parsing import NOT_BOOLEAN, Prose, Whole
from netcog.minds.town_questions import MOST_IMPORTANT, MOST_TOPICS

OPINION_POINTS = 10

# Lengths are asked for in the schema alone: a reply that runs a little over is still good.
_Phrase = Annotated[Prose, Field(json_schema_extra={"minLength": 3, "maxLength": 80})]
_Sentences = Annotated[Prose, Field(json_schema_extra={"minLength": 3, "maxLength": 320})]
_Hour = Annotated[int, Field(ge=0, le=23), NOT_BOOLEAN]
_Minute = Annotated[int, Field(ge=0, le=59), NOT_BOOLEAN]
_Signed = Annotated[int, Field(ge=-OPINION_POINTS, le=OPINION_POINTS), NOT_BOOLEAN]
_Minutes = Annotated[int, Field(ge=1, le=480), NOT_BOOLEAN]


class Entry(BaseModel):
    hour: _Hour
    minute: _Minute
    activity: _Phrase
    place: str


class DayPlan(BaseModel):
    plan: list[Entry] = Field(min_length=1, json_schema_extra={"minItems": 4, "maxItems": 16})


class Action(BaseModel):
    doing: _Phrase
    object: str | None = None
    minutes: _Minutes


class Actions(BaseModel):
    actions: list[Action] = Field(min_length=1, json_schema_extra={"maxItems": 8})


class Detour(BaseModel):
    activity: _Phrase
    place: str
    minutes: _Minutes


class Outing(Entry):
    minutes: _Minutes


class Decision(BaseModel):
    talk_to: str | None
    change: Detour | None = None


class Turn(BaseModel):
    say: _Sentences
    passes_on: list[Whole] = []
    invitation: Outing | None = None
    ends: bool


class Afterthought(BaseModel):
    summary: _Sentences
    change: Outing | None = None


class Ratings(BaseModel):
    ratings: list[Annotated[int, Field(ge=1, le=MOST_IMPORTANT), NOT_BOOLEAN]]


class Topics(BaseModel):
    questions: list[_Sentences] = Field(json_schema_extra={"minItems": 1, "maxItems": MOST_TOPICS})


class Rsvp(BaseModel):
    going: bool


class Position(BaseModel):
    leaning: _Signed
    stance: _Signed
    mood: _Signed


class Conclusion(BaseModel):
    text: _Sentences
    evidence: list[Whole]


class Conclusions(BaseModel):
    insights: list[Conclusion] = Field(json_schema_extra={"maxItems": 4})
