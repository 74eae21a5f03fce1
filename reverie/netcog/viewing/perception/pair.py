"""Why one pair was answered as it was."""

from dataclasses import replace

from netcog.viewing import catalog
from netcog.viewing.perception import pair_events, pair_memories
from netcog.viewing.perception.choice import Side, choice_of
from netcog.viewing.perception.scored_folder import ScoredFolder, opened_study
from netcog.viewing.perception.ties import (
    MISSING,
    UNASKED,
    asked_pairs,
    beliefs_of,
    label_of,
    outcome_of,
)
from netcog.viewing.query import Json, NotFoundError, Query
from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS
from netcog_analysis.measures import attribution
from netcog_analysis.measures.attribution import FALSE_ALARM, MISS, Asked
from netcog_analysis.measures.truths import Truth

_LINKS = ("exposed", "stored", "retrieved", "answered")


def explanation_of(entry: catalog.Entry, query: Query) -> Json:
    with opened_study(entry) as study:
        choice = choice_of(study, query)
        if choice.pair is None or choice.main.question not in ALL_TIE_QUESTIONS:
            raise NotFoundError("Give a question about ties, and a pair as pair=NAME&pair=NAME.")
        sides = [
            _explained(study, one, one.truth, choice.pair) for one in choice.sides if one.truth
        ]
        return {"pair": choice.pair, "sides": sides}


def _explained(study: ScoredFolder, side: Side, truth: Truth, pair: Pair) -> Json:
    wave = side.wave
    found = {
        **_verdict(study, side, truth, pair),
        "wave": wave.id,
        "is_tied": pair in truth.counts,
        "conversations": pair_events.conversations_of(study, wave, pair, truth.window),
        "background": pair_events.background_of(study, wave, pair),
    }
    if side.respondent is None:
        voters = (replace(side, respondent=name) for name in wave.answers_to(side.question))
        return found | {"votes": [_verdict(study, voter, truth, pair) for voter in voters]}
    if not any(side.respondent in wave.answers_to(one) for one in wave.question_types):
        # The wave's files cover its respondents alone, so their silence here means nothing.
        return found | dict.fromkeys(("occasions", "memories", "retrievals", "chain"))
    asked, about = Asked(side.question, wave.step, truth), (side.respondent, pair)
    found |= {
        "occasions": pair_events.occasions_of(study, wave, asked, about),
        "memories": pair_memories.memories_of(study, wave, asked, about),
        "retrievals": pair_memories.retrievals_of(study, wave, side.question, about),
    }
    return found | {"chain": _chain(found)}


def _verdict(study: ScoredFolder, side: Side, truth: Truth, pair: Pair) -> Json:
    said = beliefs_of(study, side).get(pair)
    sure = side.wave.beliefs(side.question, sure_only=True).get(side.respondent or "")
    return {
        "respondent": side.respondent,
        "said": said,
        "is_unsure": said is not None and sure is not None and pair not in sure,
        "outcome": outcome_of(said, pair, truth, asked_pairs(side)),
        "label": label_of(study, side, truth, pair),
    }


def _chain(found: Json) -> list[Json] | None:
    """The state of each link from exposure to answer: held, broken, not reached or empty."""
    outcome, memories = found["outcome"], found["memories"]
    if memories is None or outcome in (MISSING, UNASKED):
        return None
    if outcome == MISS:
        # The labels of a miss are in the order of the links.
        broken = list(attribution.LABELS[MISS]).index(found["label"])
        states = ["held"] * broken + ["broke"] + ["unreached"] * (len(_LINKS) - broken - 1)
    else:
        has = (found["occasions"], memories, any(one["in_prompt"] for one in memories))
        states = ["held" if link else "empty" for link in has]
        states.append("broke" if outcome == FALSE_ALARM else "held")
    return [{"link": link, "state": state} for link, state in zip(_LINKS, states, strict=True)]
