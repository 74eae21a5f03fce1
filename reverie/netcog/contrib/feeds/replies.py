"""What an agent can answer to a look. Each shape has only the fields that its actions need."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from netcog import ext
from netcog.contrib.feeds.board import LONGEST_POST

MOST_ACTIONS = 3

_Text = Annotated[ext.Prose, Field(max_length=LONGEST_POST)]
_Tapped = Literal[
    "like", "dislike", "repost", "report", "follow", "mute", "unlike", "undislike", "unfollow"
]
_Written = Literal["post", "search", "join", "leave", "message", "unmute"]


@dataclass(frozen=True)
class Tap:
    do: Annotated[_Tapped, Field(description='"like", "repost", "follow" or such')]
    on: int
    """The post's number in the look, from 1."""


@dataclass(frozen=True)
class Answer:
    do: Literal["comment", "quote"]
    on: int
    text: _Text


@dataclass(frozen=True)
class Write:
    do: Annotated[_Written, Field(description='"post" or such')]
    text: _Text


@dataclass(frozen=True)
class Browse:
    do: Literal["trends", "nothing"]


Action = Browse | Tap | Answer | Write
Actions = Annotated[list[Action], Field(max_length=MOST_ACTIONS)]
