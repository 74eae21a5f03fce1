"""What a model is asked about a policy's documents, and how its typed replies are checked."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field

from netcog.core.chance import Key
from netcog.minds.llm.calls import estimate_tokens
from netcog.minds.llm.forms import Form, FormQuestion
from netcog.minds.llm.parsing import NOT_BOOLEAN, BadReplyError, Prose
from netcog.minds.llm.prompting import Prompter, too_long
from netcog.minds.llm.schemas import one_of
from netcog.minds.llm.town_replies import OPINION_POINTS
from netcog.minds.settings import MindSettings
from netcog.minds.templates import OF_DOCUMENTS, Templates, shorten
from netcog.scenario.passages import Document, Passage
from netcog.scenario.quoting import Concordance
from netcog.scenario.schema import (
    LONGEST_TEXT,
    LONGEST_TITLE,
    Provision,
    Scenario,
    Stakeholder,
    Trend,
)
from netcog.town.sources.generated.recipe import LONGEST_DESCRIPTION

T = TypeVar("T")

_MOST_IN_A_PART = 12
_MOST_GROUPS, _MOST_CHOICES = 6, 30
_LARGEST_PART = 3000
"""In tokens. A larger part would have too many provisions, however large the context."""
_Signed = Annotated[int, Field(ge=-OPINION_POINTS, le=OPINION_POINTS), NOT_BOOLEAN]


class Quoted(BaseModel):
    text: Prose
    quote: str


class Provisions(BaseModel):
    provisions: list[Quoted]


class Party(BaseModel):
    name: Prose
    description: Prose
    share: Annotated[int, Field(ge=1, le=100), NOT_BOOLEAN]
    leaning: _Signed
    reason: Prose
    quote: str
    stake: _Signed


class Parties(BaseModel):
    title: Prose
    summary: Prose
    slant: _Signed
    groups: list[Party] = Field(min_length=2, max_length=_MOST_GROUPS)


@dataclass
class Checked(Generic[T]):
    """Keeps the latest reply, minus its misquotations, in case every retry misquotes too."""

    value: T | None = None
    misquoted: int = 0

    def accept(self, value: T, misquotes: Sequence[str]) -> T:
        self.value, self.misquoted = value, len(misquotes)
        if misquotes:
            raise BadReplyError(f"the quote {misquotes[0][:80]!r} is not in the text word for word")
        return value


Asking = tuple[FormQuestion[T], Checked[T]]


class Questions:
    def __init__(self, settings: MindSettings) -> None:
        self._context = settings.context_tokens
        self._templates, self._prompter = Templates(settings.overrides), Prompter(settings)
        self._reply_tokens = min(self._context // 3, 1800)

    def on_provisions(self, document: Document) -> Iterator[Asking[list[Provision]]]:
        """Yield a question for each part of the document, sized to fit the context."""
        room = min(self._room_left(self._on_part(document, [])[0]), _LARGEST_PART)
        part: list[Passage] = []
        used = 0
        for passage in document.passages:
            size = _tokens(passage.as_written)
            # A part ends early at a heading, so that a section stays together if it can.
            if part and (used + size > room or (passage.role == "heading" and used > 0.75 * room)):
                yield self._on_part(document, part)
                part, used = [], 0
            part.append(passage)
            used += size
        yield self._on_part(document, part)

    def _on_part(self, document: Document, part: list[Passage]) -> Asking[list[Provision]]:
        checked, concordance = Checked[list[Provision]](), Concordance(document, part)
        most = min(self._reply_tokens // 110, _MOST_IN_A_PART)

        def read(reply: Provisions) -> list[Provision]:
            located = [(one, concordance.find(one.quote)) for one in reply.provisions]
            provisions = [
                Provision(text=shorten(one.text, LONGEST_TEXT), passage=at[0], source=at[1])
                for one, at in located
                if at
            ]
            return checked.accept(provisions, [one.quote for one, at in located if not at])

        text = "".join(("\n", " ")[one.role == "sequel"] + one.as_written for one in part)
        form = Form(Provisions, read, self._reply_tokens, limits={"provisions": {"maxItems": most}})
        return self.asked("provisions", form, most=most, document=as_data(text.strip())), checked

    def on_groups(
        self,
        documents: Sequence[Document],
        provisions: Sequence[Provision],
        trends: Sequence[Trend],
    ) -> Asking[Scenario]:
        """Build the question on groups, with as many provisions as fit, taken evenly."""
        checked = Checked[Scenario]()
        concordances = [Concordance(document, document.passages) for document in documents]

        def read(reply: Parties) -> Scenario:
            found = [
                next(filter(None, (each.find(one.quote) for each in concordances)), None)
                for one in reply.groups
            ]
            quotes = (one.quote for one, at in zip(reply.groups, found, strict=True) if not at)
            return checked.accept(_as_scenario(reply, found), list(filter(str.strip, quotes)))

        def asked(passages: Sequence[str], trends: Sequence[str]) -> FormQuestion[Scenario]:
            opening = shorten(" ".join(one.text for one in documents[0].passages[:4]), LONGEST_TEXT)
            material = as_data({"opening": opening, "passages": passages, "trends": trends})
            # Left free, a small model makes up what a resident might say. Some servers refuse a
            # choice that is long, or that has a character which JSON escapes.
            is_plain = all(as_data(one)[1:-1] == one for one in passages)
            is_choice = is_plain and len(passages) <= _MOST_CHOICES
            limits = {"quote": one_of(["", *dict.fromkeys(passages)])} if is_choice else {}
            form = Form(Parties, read, self._reply_tokens, limits=limits)
            return self.asked("groups", form, most=_MOST_GROUPS, material=material)

        room = self._room_left(asked([], []))
        shown = _evenly([trend.text for trend in trends], room // 3)
        passages = _evenly([one.passage for one in provisions], room - sum(map(_tokens, shown)))
        return asked(passages, shown), checked

    def asked(self, kind: str, form: Form[T], /, **slots: object) -> FormQuestion[T]:
        prefix = "scenario" if kind in ("provisions", "groups") else OF_DOCUMENTS
        prompt = self._templates.render(f"{prefix}_{kind}.txt", **slots)
        # Key by the prompt's text, so that the reply is reused beside other documents.
        key = Key(0, sha256(prompt.encode()).hexdigest()[:16], "", kind, 0)
        return FormQuestion(key=key, prompt=prompt, form=form)

    def _room_left(self, question: FormQuestion[T]) -> int:
        task = self._prompter.task_for(question)
        if task.tokens_needed + 300 > self._context:
            raise too_long(task, self._context)
        return self._context - task.tokens_needed


def as_data(value: object) -> str:
    """Encode text as JSON, so that a document cannot break out of its quotation in a prompt."""
    return json.dumps(value, ensure_ascii=False)


def _tokens(text: str) -> int:
    return estimate_tokens(as_data(text)) - estimate_tokens("") + 1


def _evenly(texts: Sequence[str], room: int) -> Sequence[str]:
    for count in range(len(texts), 0, -1):
        chosen = [texts[place * len(texts) // count] for place in range(count)]
        if sum(map(_tokens, chosen)) <= room:
            return chosen
    return []


def _as_scenario(reply: Parties, found: Sequence[tuple[str, str] | None]) -> Scenario:
    try:
        groups = [
            Stakeholder(
                name=one.name,
                description=shorten(one.description, LONGEST_DESCRIPTION),
                share=one.share,
                leaning=one.leaning / OPINION_POINTS,
                stake=one.stake / OPINION_POINTS,
                reason=one.reason,
                passage=at[0] if at else "",
                source=at[1] if at else "",
            )
            for one, at in zip(reply.groups, found, strict=True)
        ]
        return Scenario(
            title=shorten(reply.title, LONGEST_TITLE),
            summary=shorten(reply.summary, LONGEST_TEXT),
            slant=reply.slant / OPINION_POINTS,
            group=groups,
        )
    except ValueError:
        raise BadReplyError("each group needs a short name of its own, with no ':'") from None
