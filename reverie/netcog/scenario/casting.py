"""From a graph's people, organisations and groups to characters."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from netcog.core.chance import Key
from netcog.minds.llm.forms import Form, FormQuestion
from netcog.minds.llm.parsing import NOT_BOOLEAN, Prose, pick
from netcog.minds.llm.schemas import one_of
from netcog.minds.settings import MindSettings
from netcog.minds.templates import shorten
from netcog.scenario.model_forms import Questions, as_data
from netcog.scenario.schema import Scenario
from netcog.town.knowledge import SPEAKING, Edge, KnowledgeGraph, Node
from netcog.town.sources.generated.characters import LONGEST_ABOUT, Character
from netcog_analysis.base.vocabulary import TRAITS

USUAL_CHARACTERS = 50
# Asked for a signed number, a small model gives one above 0 even to those who lose most.
_STANCES = {"very bad": -0.8, "bad": -0.4, "neither": 0.0, "good": 0.4, "very good": 0.8}
_FACTS_KEPT, _QUOTATIONS_SHOWN = 4, 5
_INTERESTS = ("gardening", "football", "history", "films", "hiking", "baking", "cycling", "jazz")


def _edges_of(node: Node, graph: KnowledgeGraph) -> list[Edge]:
    return [one for one in graph.edges if node.name in (one.source, one.target)]


def nodes_to_cast(graph: KnowledgeGraph, most: int) -> list[Node]:
    return [node for node in graph.by_degree() if node.kind in SPEAKING][:most]


def drawn(node: Node, graph: KnowledgeGraph) -> Character:
    """What the graph says of them, and the rest at random. It gives nobody a stance."""
    key, edges = Key(0, "", node.name, "character", 0), _edges_of(node, graph)
    posts = {
        "LEADS": "the head of {}",
        "WORKS_FOR": "on the staff of {}",
        "OWNS": "the owner of {}",
    }
    own = (one for one in edges if one.source == node.name and one.relation in posts)
    job = next((posts[one.relation].format(one.target) for one in own), "")
    if node.kind != "person":
        job = f"{'an' if node.kind == 'organisation' else 'a'} {node.kind}, with a spokesperson"
    facts = " ".join(one.fact for one in edges[:_FACTS_KEPT])
    return Character.model_validate(
        {
            "name": node.name,
            "kind": node.kind,
            "age": key.between(25, 67, "age") if node.kind == "person" else None,
            "job": job,
            "about": shorten(node.summary or facts, LONGEST_ABOUT),
            "interests": key.shuffled(_INTERESTS, "interests")[:2],
            "traits": [trait for trait in TRAITS if key.happens(0.5, trait)],
        }
    )


class Portrait(BaseModel):
    job: Prose
    age: Annotated[int, Field(ge=16, le=99), NOT_BOOLEAN]
    interests: list[Prose] = Field(max_length=3)
    extraverted: bool
    open: bool
    conscientious: bool
    agreeable: bool
    anxious: bool
    effect: str


def questions_on(
    nodes: Sequence[Node], graph: KnowledgeGraph, scenario: Scenario, settings: MindSettings
) -> list[FormQuestion[Character]]:
    questions = Questions(settings)

    def on(node: Node) -> FormQuestion[Character]:
        usual = drawn(node, graph)

        def read(reply: Portrait) -> Character:
            told: dict[str, object] = {
                "interests": [shorten(one, 40) for one in reply.interests],
                "traits": [trait for trait in TRAITS if getattr(reply, trait)],
                "stance": _STANCES[pick(reply.effect, _STANCES)],
            }
            if node.kind == "person":
                told |= {"job": _with_article(shorten(reply.job, 190)), "age": reply.age}
            return usual.model_copy(update=told)

        quoted = [node.evidence.quotation, *(x.evidence.quotation for x in _edges_of(node, graph))]
        quotations = [shorten(one, 400) for one in dict.fromkeys(quoted) if one]
        return questions.asked(
            "character",
            Form(Portrait, read, 200, limits={"effect": one_of([*_STANCES])}),
            matter=as_data(f"{scenario.title}. {scenario.summary}"),
            name=as_data(node.name),
            kind=node.kind,
            quotations=as_data(quotations[:_QUOTATIONS_SHOWN]),
        )

    return list(map(on, nodes))


def _with_article(job: str) -> str:
    job = job.rstrip(".")
    job = job[0].lower() + job[1:] if job[1:2].islower() or job[1:2] == " " else job
    has_one = re.match(r"an? |the |retired|unemployed", job)
    return job if has_one else f"{'an' if job[:1].lower() in 'aeiou' else 'a'} {job}"
