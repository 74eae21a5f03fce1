"""What the dashboard draws. Each measure is defined as in the analysis, so that the two agree."""

from netcog.core.clock import STEPS_PER_HOUR, STEPS_PER_MINUTE
from netcog.store import eventlog, spread
from netcog.store.activity import activity_in
from netcog.store.runfile import RunFile
from netcog.viewing import catalog
from netcog.viewing.dashboard.digest import Digest
from netcog.viewing.query import Json
from netcog.viewing.spreading import QUARTER_HOUR, in_words
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.measure_names import label_of
from netcog_analysis.base.network import tie_graph
from netcog_analysis.data.system_measures import Course
from netcog_analysis.measures.spread.opinions import assortativity, by_group, mean, polarisation
from netcog_analysis.present.figures.layout import fixed_layout

_GROWTH_BETWEEN_LAYOUTS = 1.5
_MOST_POINTS = 2000


def course_of(file: RunFile, digest: Digest) -> Json:
    """The measures at round steps and at the last, and where to draw each person."""
    is_young = digest.step <= 2 * STEPS_PER_HOUR
    passed = range(0, digest.step, STEPS_PER_MINUTE if is_young else QUARTER_HOUR)
    digest.points |= {step: _point(digest, step) for step in passed if step not in digest.points}
    points = [*map(digest.points.get, passed), _point(digest, digest.step)]
    is_stepping = activity_in(file.path.parent).state != "stopped"
    return {
        "step": digest.step,
        "points": points,
        "places": _places(digest, is_stepping),
        "measures": [_curve(name, course, digest.step) for name, course in digest.measures.items()],
    }


def _curve(name: str, course: Course, last: int) -> Json:
    """A measure may change at every step, which is more often than a chart has pixels."""
    thinned = course[:: 1 + len(course) // _MOST_POINTS]
    return {"label": label_of(name), "points": [*thinned, course[-1], (last, course[-1][1])]}


def moment_of(file: RunFile, digest: Digest, step: int) -> Json:
    present, opinions = digest.present_at(step), digest.opinions_at(step)
    stories = digest.stories if step == digest.step else spread.stories(file, step)
    number = {name: index for index, name in enumerate(present)}
    return {
        "step": step,
        "point": _point(digest, step),
        "groups": digest.groups,
        "people": [
            {
                "name": name,
                "know": [label for label, story in stories.items() if name in story.hearings],
                **(in_words(opinions[name]) if name in opinions else {}),
            }
            for name in present
        ],
        "ties": [[number[one], number[other]] for one, other in digest.ties_at(step)],
        "stories": list(map(_story, stories.values())),
        "drawings": eventlog.drawings_at(file, step),
    }


def _point(digest: Digest, step: int) -> Json:
    present, opinions = digest.present_at(step), digest.opinions_at(step)
    stances = {name: one.stance for name, one in opinions.items() if one.stance is not None}
    moods = {name: one.mood for name, one in opinions.items()}

    def means_by_group(values: dict[str, float]) -> Json:
        grouped = by_group(values, digest.groups)
        return {group: mean(theirs) for group, theirs in grouped.items() if group}

    return {
        "step": step,
        "mean_stance": mean(stances.values()),
        "mean_mood": mean(moods.values()),
        "polarisation": polarisation(stances.values()),
        "assortativity": assortativity(stances, digest.ties_at(step)) if stances else None,
        "stances": means_by_group(stances),
        "moods": means_by_group(moods),
        "knows": {
            label: mean(
                name in story.hearings and story.hearings[name].step <= step for name in present
            )
            for label, story in digest.stories.items()
            if story.step <= step
        },
    }


def _story(story: spread.Spread) -> Json:
    shown: Json = {"label": story.label, "kind": story.kind, "text": story.text}
    shown["hearings"] = [
        {"name": one.name, "step": one.step, "source": one.source, "line": one.utterance}
        for one in story.hearings.values()
    ]
    if story.venue:
        counted = {"invited": story.invited, "accepted": story.accepted, "present": story.came}
        shown["turnout"] = {name: len(names) for name, names in counted.items()}
        shown |= {"in_all": len(story.present), "start": story.venue.start}
    return shown


def _places(digest: Digest, is_stepping: bool) -> dict[str, tuple[float, float]]:
    """Lay the network out. While it grows, do so seldom: it is slow, and every node jumps."""
    allowed = digest.ties_placed * (_GROWTH_BETWEEN_LAYOUTS if is_stepping else 1)
    if len(digest.first_talks) > allowed:
        graph = tie_graph(digest.town.roster, dict.fromkeys(digest.first_talks, 1))
        digest.places, digest.ties_placed = fixed_layout(graph), len(digest.first_talks)
    return digest.places


def perceived_in_waves(entry: catalog.Entry) -> Json:
    """A wave that cannot be read must not take the rest of the dashboard with it."""
    if not entry.waves:
        return {"waves": []}
    from netcog.viewing.perception.scored_folder import opened_study
    from netcog_analysis.measures.spread.named import measures_at

    try:
        with opened_study(entry) as study:
            # A control's answers, such as the oracle's, are not the town's perception.
            waves = (
                one for one in study.folder.waves if not study.folder.provenance[one.id].control
            )
            found = [(one, study.once(measures_at, study.folder, one.id)) for one in waves]
    except NetcogError as error:
        return {"waves": [], "problem": str(error)}
    return {
        "waves": [
            {"name": wave.id, "step": wave.step, "value": measure.value}
            for wave, measures in found
            if (measure := measures.get("assortativity_perceived_third_party"))
            and measure.value is not None
        ]
    }
