"""What a wave of the trait inventory records beside its answers: personas and speech."""

from collections import defaultdict

import numpy as np

from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.survey.plan import WavePlan
from netcog.survey.snapshot import Snapshot
from netcog.town.text.traits import written_traits
from netcog_analysis.base.spelling import name_pattern
from netcog_analysis.base.vocabulary import TRAIT_ITEMS

_LINES_EACH = 20


def persona_record(snapshot: Snapshot, plan: WavePlan) -> dict[str, object]:
    """The provenance's key `personas`, if the wave asked the inventory."""
    if not any(instrument.name in TRAIT_ITEMS for instrument in plan.instruments):
        return {}
    written = {name: written_traits(snapshot.resident(name).persona) for name in plan.respondents}
    return {"personas": {"written": written, "speech": _likeness_of_speech(snapshot, plan)}}


def _likeness_of_speech(snapshot: Snapshot, plan: WavePlan) -> dict[str, dict[str, float]]:
    """For each two speakers, and each with themselves: the mean cosine of their latest lines.

    Lines of one conversation share its topic, so they are not compared. Names are left out.
    """
    roster = snapshot.town.roster
    names = name_pattern({*roster, *(name.split()[0] for name in roster)})
    spoken: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for talk in snapshot.past.talks:
        for line in talk.utterances:
            spoken[line.agent].append((talk.id, names.sub("", line.data["text"])))
    vectors, embedded = Vectors(WordLlamaEmbedder()), {}
    for name in plan.respondents:
        lines = spoken[name][-_LINES_EACH:]
        if len({talk for talk, _ in lines}) > 1:
            rows = np.array(vectors.of([text for _, text in lines]), dtype=float)
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
            embedded[name] = np.array([talk for talk, _ in lines]), rows
    return {
        name: {
            other: round(float((rows @ others.T)[talks[:, None] != other_talks].mean()), 6)
            for other, (other_talks, others) in embedded.items()
        }
        for name, (talks, rows) in embedded.items()
    }
