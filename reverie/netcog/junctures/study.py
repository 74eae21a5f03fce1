"""`netcog junctures`, from a run and a label to the rows that are tested."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from netcog.core.clock import STEPS_PER_HOUR
from netcog.junctures.candidates import Candidate, candidates_in
from netcog.junctures.trials import Trials
from netcog.minds.factory import MindFactory
from netcog.store import eventlog, spread
from netcog.store.runfile import RunFile
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.table import Row

_USUAL_HOURS = 24


@dataclass(frozen=True)
class JunctureStudy:
    label: str
    until: int
    n_knowers: int
    candidates: list[Candidate]

    def forks(
        self,
        file: RunFile,
        factory: MindFactory,
        n_streams: int,
        on_progress: Callable[[int, int], None],
    ) -> list[Row]:
        trials = Trials(file, self.label, self.until, factory)
        return [
            {
                "juncture": pair.candidate.says,
                **{key: getattr(pair.candidate, key) for key in ("kind", "step", "event")},
                "n_hung": len(pair.candidate.hung),
                "hours_hung": pair.free.hours_hung,
                "stream": pair.stream,
                **{f"{key}_free": one for key, one in vars(pair.free).items()},
                **{f"{key}_blocked": one for key, one in vars(pair.blocked).items()},
            }
            for pair in trials.pairs(self.candidates, n_streams, on_progress)
        ]


def study_of(file: RunFile, label: str, until: int | None, most: int) -> JunctureStudy:
    eventlog.check_reached(file, until or 0)
    stories = spread.stories(file, last := file.checkpoint().step)
    if (story := stories.get(label := label.strip().casefold())) is None:
        known = f"Its stories are {', '.join(stories)}." if stories else "Plant one with 'tell'."
        raise NetcogError(f"The run has no story '{label}'.{did_you_mean(label, stories)} {known}")
    until = min(last, story.step + _USUAL_HOURS * STEPS_PER_HOUR) if until is None else until
    story = replace(story, hearings={k: v for k, v in story.hearings.items() if v.step < until})
    if not (candidates := candidates_in(file, story, most)):
        raise NetcogError(
            f"By step {until}, nothing had brought '{label}' to more than one person, so there is "
            "nothing to test. Step the run further, or give a later --until."
        )
    return JunctureStudy(label, until, len(story.hearings), candidates)
