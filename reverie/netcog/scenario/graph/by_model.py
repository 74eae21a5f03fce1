"""Having a model find the names and relations in each part of the documents."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import BaseModel

from netcog.core.errors import NoAnswerError
from netcog.minds.interface import Mind
from netcog.minds.llm.forms import Form, FormQuestion
from netcog.minds.llm.parsing import Whole, pick
from netcog.minds.llm.schemas import one_of, whole_number
from netcog.minds.settings import MindSettings
from netcog.scenario.graph.merging import Extraction, Found, Part, merged, parts_of
from netcog.scenario.graph.ontology import Ontology
from netcog.scenario.model_forms import Questions, as_data
from netcog.scenario.passages import Document
from netcog_analysis.base.errors import NetcogError

_MOST_IN_A_PART = 12
_REPLY_TOKENS = 800
_IN_THE_EXAMPLE = {
    *("Person", "Organisation", "Event", "LEADS", "TOOK_PART_IN", "IS_A_RELATIVE_OF", "OPPOSES")
}
_UNREAD = "passages with no usable reply"


class _Name(BaseModel):
    name: str
    type: str


class _Relation(BaseModel):
    sentence: Whole
    source: str
    relation: str
    target: str


class Findings(BaseModel):
    names: list[_Name]
    relations: list[_Relation]


def questions_on(
    documents: Sequence[Document], ontology: Ontology, settings: MindSettings
) -> list[FormQuestion[Found]]:
    questions = Questions(settings)
    return [_on_part(questions, part, ontology) for part in parts_of(documents)]


def _on_part(questions: Questions, part: Part, ontology: Ontology) -> FormQuestion[Found]:
    types = [one.name for one in ontology.entity_types]
    relations = [one.name for one in ontology.edge_types]

    def read(reply: Findings) -> Found:
        return Found(
            part,
            [(one.name, pick(one.type, types)) for one in reply.names],
            [
                (one.source, pick(one.relation, relations), one.target, one.sentence - 1)
                for one in reply.relations
            ],
        )

    limits = {
        **{key: {"maxItems": _MOST_IN_A_PART} for key in ("names", "relations")},
        "type": one_of(types),
        "relation": one_of(relations),
        "sentence": whole_number(1, len(part.sentences)),
    }
    return questions.asked(
        "graph",
        Form(Findings, read, _REPLY_TOKENS, limits=limits),
        ontology=ontology,
        # The example would mislead if it had types or relations that are not on offer.
        has_example={*types, *relations} >= _IN_THE_EXAMPLE,
        sentences=[as_data(one.text) for one in part.sentences],
    )


def extract_by_model(
    questions: Sequence[FormQuestion[Found]],
    ontology: Ontology,
    mind: Mind,
    on_progress: Callable[[int, int], None],
) -> Extraction:
    found, failed, fault = list[Found](), [], "there is no prose"
    futures = [mind.ask(question) for question in questions]
    for done, (question, future) in enumerate(zip(questions, futures, strict=True)):
        on_progress(done, len(questions))
        try:
            found.append(future.result())
        except NoAnswerError as error:
            failed.append(question.key)
            fault = str(error)
    if 2 * len(failed) >= len(questions):
        mind.forget_failures(failed)
        raise NetcogError(
            f"{mind.name} could not read {len(failed)} of {len(questions)} passages: {fault}. Its "
            "good replies are kept. Try 'netcog doctor' or another model, or leave out --mind."
        )
    method = (
        f"{mind.name} read the documents. Each quotation was checked to be in them, and to name "
        "both ends of its edge. Whether it states that relation is the model's judgement."
    )
    extraction = merged(found, ontology, method)
    unread = {_UNREAD: len(failed)} if failed else {}
    return replace(extraction, dropped={**extraction.dropped, **unread})
