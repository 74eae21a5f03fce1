"""All that the page draws for one address."""

from netcog.viewing import catalog
from netcog.viewing.perception import standings, wording
from netcog.viewing.perception.choice import (
    EVERYONE,
    Choice,
    Side,
    asked_truth,
    choice_of,
    truth_key,
    truths_for,
)
from netcog.viewing.perception.comparison import comparison_of, waves_across_shock
from netcog.viewing.perception.layout import people_of
from netcog.viewing.perception.sampled import sample_notes, weighted_measures
from netcog.viewing.perception.scored_folder import ScoredFolder, opened_study
from netcog.viewing.perception.ties import ties_of
from netcog.viewing.query import Json, Query
from netcog_analysis.base.vocabulary import (
    ALL_INSTRUMENT_LABELS,
    ALL_TIE_QUESTIONS,
    BRIDGE,
    CENTRALITY,
    COMMUNITY,
    CONTROLS,
    SELF_POSITION,
)
from netcog_analysis.data.prose import minds_of
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.pairing import asked_by_all

_CONTENT_OF = {
    **dict.fromkeys(ALL_TIE_QUESTIONS, ties_of),
    CENTRALITY: standings.ranking_of,
    BRIDGE: standings.ranking_of,
    COMMUNITY: standings.groups_of,
    SELF_POSITION: standings.positions_of,
}


def view_of(entry: catalog.Entry, query: Query) -> Json:
    with opened_study(entry) as study:
        choice = choice_of(study, query)
        main, sides = choice.main, choice.sides
        minds = minds_of([study.folder.provenance[side.wave.id] for side in sides])
        return {
            "address": {
                "wave": main.wave.id,
                "respondent": main.respondent or EVERYONE,
                "question": main.question,
                "truth": query.get("truth") or None,
                "compare": choice.compared and choice.compared.wave.id,
                "pair": choice.pair,
            },
            "title": wording.QUESTIONS[main.question],
            "respondent": main.respondent,
            "respondents": list(main.wave.answers_to(main.question)),
            "is_sampled": any(side.wave.sample for side in sides),
            "minds": minds or "The files do not say which mind answered.",
            "people": study.once(people_of, study, main.shown),
            "waves": [_wave(study, wave) for wave in study.waves],
            "questions": ALL_INSTRUMENT_LABELS,
            "truths": _truths(study, choice),
            "labels": wording.LABELS,
            "across_shock": study.once(waves_across_shock, study),
            "sides": [_side(study, side, sides[-1].wave.step) for side in sides],
            "comparison": comparison_of(study, *sides) if choice.compared else None,
            "notes": [
                *choice.notes,
                *dict.fromkeys(one for side in sides for one in _notes(study, side)),
            ],
        }


def _wave(study: ScoredFolder, wave: Wave) -> Json:
    return {
        "id": wave.id,
        "time": wording.time_at(wave, wave.step),
        "control": study.folder.provenance[wave.id].control,
        "questions": asked_by_all([wave]),
        "truths": [truth_key(truth) for truth in study.scorer.truths(wave)],
    }


def _truths(study: ScoredFolder, choice: Choice) -> list[Json]:
    """Those that every wave on show has, and the one that was chosen."""
    main = choice.main
    offered = [truths_for(study, side.wave, side.question) for side in choice.sides]
    shared = set.intersection(*({truth.layer for truth in truths} for truths in offered))
    usable = [truth for truths in offered for truth in truths if truth.layer in shared]
    by_key = {truth_key(truth): truth for truth in [*usable, *filter(None, [main.truth])]}
    asked = asked_truth(study, main.wave, main.question)
    return [
        {
            "key": key,
            "label": wording.truth_label(truth),
            "is_asked": asked is not None and key == truth_key(asked),
            "is_shown": main.truth is not None and key == truth_key(main.truth),
        }
        for key, truth in by_key.items()
    ]


def _targets(study: ScoredFolder, step: int, last_step: int) -> dict[str, str]:
    """Those who have been shocked by a wave, or will be by the last wave on show."""
    found: dict[str, str] = {}
    for shock in study.folder.shocks:
        fate = "removed" if shock.is_removal else "isolated"
        if step <= shock.step < last_step:
            found.setdefault(shock.target, f"to be {fate}")
        elif shock.is_in_force(step):
            found[shock.target] = fate
        elif step == last_step and shock.step < step:
            found[shock.target] = "released"
    return found


def _side(study: ScoredFolder, side: Side, last_step: int) -> Json:
    wave, truth = side.wave, side.truth
    return {
        "wave": wave.id,
        "step": wave.step,
        "time": wording.time_at(wave, wave.step),
        "targets": _targets(study, wave.step, last_step),
        "truth": truth and wording.truth_label(truth),
        **(_CONTENT_OF[side.question](study, side, truth) if truth else {"kind": "no_truth"}),
        "weighted": weighted_measures(side, truth) if truth and wave.sample else None,
    }


def _notes(study: ScoredFolder, side: Side) -> list[str]:
    """What a reader must know to read this side rightly."""
    wave, name = side.wave, side.respondent
    notes = [f"In wave {wave.id}, {note}." for note in wave.notes]
    notes += sample_notes(side) if wave.sample else []
    if control := study.folder.provenance[wave.id].control:
        notes.append(f"Wave {wave.id} is a control: {CONTROLS.get(control, control)}.")
    answers = wave.answers_to(side.question)
    rows = [row for who, theirs in answers.items() if name in (None, who) for row in theirs]
    if not rows:
        notes.append(f"{name} was not asked this in wave {wave.id}, so every answer is missing.")
    elif failed := sum(row.is_fail_safe for row in rows):
        notes.append(f"In wave {wave.id}, {failed} of {len(rows)} answers failed and are left out.")
    if name is None and len(answers) < len(wave.roster):
        notes.append(f"Only {len(answers)} of {len(wave.roster)} were asked in wave {wave.id}.")
    if side.truth and not asked_truth(study, wave, side.question):
        notes.append("The files lack the truth that this question asks about, so another is shown.")
    if side.question in ALL_TIE_QUESTIONS:
        notes += _lack_of_evidence(study, wave)
    return notes


def _lack_of_evidence(study: ScoredFolder, wave: Wave) -> list[str]:
    evidence = study.folder.evidence(wave)
    if evidence is None:
        cause = (
            f"Wave {wave.id} was taken without diagnostics"
            if study.entry.kind == "run"
            else "This folder has no event log"
        )
        return [
            f"{cause}, so what each respondent could have known and what they retrieved are "
            "unknown: errors have no labels, and scores no ceiling."
        ]
    if evidence.memories is None:
        return [f"Wave {wave.id} has no file of tie memories, so its errors have no labels."]
    return []
