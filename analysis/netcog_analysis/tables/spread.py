"""The tables of what has spread. A run with nothing of the kind gets none, and no note."""

from collections.abc import Callable, Iterator
from dataclasses import asdict

from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import TALK
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.spread import asked, opinions
from netcog_analysis.measures.spread.named import at_the_end, courses, measures_of
from netcog_analysis.measures.truths import matching_layer
from netcog_analysis.tables import columns

MEASURES, STORIES, NEWS = "spread_measures", "spread_stories", "spread_news_answers"
ACQUAINTANCE, GROUPS = "spread_acquaintance", "spread_opinions_by_group"
ASSORTATIVITY, STANCE_CHANGE = "spread_assortativity", "spread_stance_change"
PARTS = ("stance", "leaning", "mood")

_MEASURE = {"measure": "Its name, as in an experiment's outcomes", "value": "Its value"}


def spread_tables(folder: SurveyFolder) -> list[Table]:
    return [
        Table(
            MEASURES,
            "Every measure of news, gatherings, opinions and systems, at each wave and at the end.",
            {
                "wave_id": "The wave. Empty for the run's last step",
                "step": "Its step",
                **_MEASURE,
                "unit": "Its unit or range",
                "meaning": "What it measures",
            },
            list(_measures(folder)),
        ),
        Table(
            "spread_courses",
            "The measures that come from the log, at round steps and at the last.",
            {"step": "The step", **_MEASURE},
            [
                {"measure": name, "step": step, "value": value}
                for name, course in courses(folder).items()
                for step, value in course
            ],
        ),
        Table(STORIES, "Each story, at the run's last step.", _STORY, list(_stories(folder))),
        Table(NEWS, "Who says that they have heard, against the log.", _NEWS, [*_news(folder)]),
        Table(ACQUAINTANCE, "Who says that they know of whom.", _KNOWN, [*_acquaintance(folder)]),
        Table(GROUPS, "Opinions by group, at the run's last step.", _GROUP, [*_groups(folder)]),
        Table(
            ASSORTATIVITY,
            "The correlation of true opinions at the two ends of a tie, on the network that a "
            "question's answers give and on the true network that it asks about.",
            _ASSORTATIVITY,
            list(_assortativity(folder)),
        ),
        Table(
            STANCE_CHANGE,
            "What talk has changed. The scenario's stakes alone set groups apart, and make those "
            "who meet alike, so only a change from the first stances can be put down to talk.",
            {
                "measure": "Its name, as in an experiment's outcomes; or mean_move, the mean "
                "distance of a stance from the same person's first",
                "first": "On the stance that each person took when they first weighed the policy",
                "last": "On the stances at the run's last step",
            },
            list(_stance_change(folder)),
        ),
    ]


def spread_notes(folder: SurveyFolder) -> tuple[str, ...]:
    return tuple(
        f"The files in spread/ do not reach wave {wave.id}, so its news and opinions are not "
        "scored. 'netcog analyze' on the run itself writes them again."
        for wave in folder.waves
        if asked.history_at(folder, wave) is None
        and (folder.history or any(folder.provenance[wave.id].stories_asked.values()))
    )


def _measures(folder: SurveyFolder) -> Iterator[Row]:
    found = [(one.id, one.step, measures_of(folder, one)) for one in folder.waves]
    if folder.history:
        found.append(("", folder.history.step, at_the_end(folder, folder.history)))
    for wave_id, step, measures in found:
        for name, one in measures.items():
            yield {
                "wave_id": wave_id,
                "step": step,
                "measure": name,
                "meaning": one.label,
                **asdict(one),
            }


_STORY = {
    "story": "Its label",
    "kind": "news, gathering, policy or protest",
    "text": "What it says",
    "step": "When it began",
    "n_sources": "Those in whom it was planted, or who called the protest",
    "n_knowers": "Those who have heard it, with the sources and any who were later removed",
    "n_read": "Those who first met it on a feed or another channel, and not in talk",
    "most_hops": "The longest chain of tellings from a source",
    "half_step": "The step at which half the town had heard it",
    "n_invited": "Those told of a gathering before it was over",
    "n_accepted": "Of those, the ones who accepted",
    "n_present": "Of the invited, the ones who stopped in its room while it was on",
    "n_in_room": "All who did, with hosts and those there by chance",
}


def _stories(folder: SurveyFolder) -> Iterator[Row]:
    if (history := folder.history) is None:
        return
    for story in history.stories:
        knowers, funnel = [*history.knowers(story.story).values()], history.funnel(story.story)
        beyond_half = knowers[(len(history.groups) - 1) // 2 :]
        stages = ("invited", "accepted", "present", "in_room") if story.room else ()
        yield {
            **story._asdict(),
            "n_sources": sum(not one.told_by for one in knowers),
            "n_knowers": len(knowers),
            "n_read": sum(one.channel not in ("", TALK) for one in knowers),
            "most_hops": max((one.hops for one in knowers), default=None),
            "half_step": beyond_half[0].step if beyond_half else None,
            **{f"n_{stage}": len(getattr(funnel, stage)) for stage in stages},
        }


_NEWS = {
    **columns.WAVE,
    "label": "The statement's label",
    "is_planted": "1 if it is a story of this run by then, and 0 for a foil",
    "n_asked": "Respondents",
    "n_answered": "Those whose answer did not fail",
    "n_yes": "Those who said that they had heard it",
    "n_invented": "Of those, the ones with no source in the log",
    "n_denied": "Those who were told, and said no",
    "claims": "The share of those who answered who said yes; weighted in a sample",
    "invented": "The share of them who said yes with no source",
    "denied": "The share of them who were told, and said no",
}


def _news(folder: SurveyFolder) -> Iterator[Row]:
    for wave in folder.waves:
        for one in asked.claims_in(folder, wave):
            cells = asdict(one) | {"is_planted": int(one.is_planted)}
            yield {"wave_id": wave.id, "step": wave.step, **cells}


_KNOWN = {
    **columns.WAVE,
    "n_asked": "Questions, each of one respondent about one person",
    "n_answered": "Those that did not fail",
    "n_yes": "Those answered yes",
    "n_invented": "Of those, the ones about someone never met, seen or heard of",
    "n_pairs": "Pairs in which each answered about the other",
    "mutual": "The share of those pairs in which both said yes; weighted in a sample",
    "invented": "The share of the yeses that have no source; weighted in a sample",
}


def _acquaintance(folder: SurveyFolder) -> Iterator[Row]:
    for wave in folder.waves:
        if known := asked.acquaintance_in(folder, wave):
            yield {"wave_id": wave.id, "step": wave.step, **asdict(known)}


_GROUP = {
    "group": "The group. Empty for those who have none",
    "n_members": "Its members who are still in the town",
    "n_with_stance": "Those who have heard of the policy and weighed it",
    **{part: f"Their mean {part}, from -1 to 1" for part in PARTS},
    "polarisation": "The variance of stance within the group",
}


def _groups(folder: SurveyFolder) -> Iterator[Row]:
    if (history := folder.history) is None:
        return
    held = {part: opinions.by_group(history.held(part), history.groups) for part in PARTS}
    for group, members in sorted(held["leaning"].items()):
        stances = held["stance"].get(group, [])
        yield {
            "group": group,
            "n_members": len(members),
            "n_with_stance": len(stances),
            **{part: opinions.mean(held[part].get(group, ())) for part in PARTS},
            "polarisation": opinions.polarisation(stances),
        }


_ASSORTATIVITY = {
    **columns.WAVE,
    "question_type": "The tie question",
    **columns.TRUTH_LAYER,
    "opinion": "stance or leaning",
    "true": "On the true ties of that layer",
    "perceived": "On the reported ties, each weighted by how many respondents report it",
    "perceived_third_party": "The same without each respondent's own ties, which alone would "
    "give the true value",
}


def _assortativity(folder: SurveyFolder) -> Iterator[Row]:
    for wave in folder.waves:
        history = asked.history_at(folder, wave)
        if not (history and history.opinions):
            continue
        for question in asked.tie_questions(wave):
            layer = matching_layer(folder, wave, question)
            reported = asked.perceived_ties(wave, question)
            of_others = asked.perceived_ties(wave, question, with_own=False)
            for part in filter(history.held, ("stance", "leaning")):
                yield {
                    "wave_id": wave.id,
                    "step": wave.step,
                    "question_type": question,
                    "truth_layer": layer.name if layer else None,
                    "opinion": part,
                    "true": opinions.assortativity(history.held(part), layer.ties if layer else ()),
                    "perceived": opinions.assortativity(history.held(part), reported),
                    "perceived_third_party": opinions.assortativity(history.held(part), of_others),
                }


def _stance_change(folder: SurveyFolder) -> Iterator[Row]:
    if not ((history := folder.history) and (first := history.first_stances)):
        return
    measures: dict[str, Callable[[dict[str, float]], float | None]] = {
        "mean_stance": lambda held: opinions.mean(held.values()),
        "polarisation": lambda held: opinions.polarisation(held.values()),
        "between_groups": lambda held: opinions.between_groups(held, history.groups),
        "assortativity_true": lambda held: opinions.assortativity(held, history.pairs),
        "mean_move": lambda held: opinions.mean(abs(held[name] - first[name]) for name in held),
    }
    for name, of in measures.items():
        yield {"measure": name, "first": of(first), "last": of(history.held("stance"))}
