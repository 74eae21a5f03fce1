"""Which waves stand for "before" and "after" a shock."""

from dataclasses import dataclass, replace

from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.shocks import Shock
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.pairing import counterpart, fullest_pair, main_wave, pair_that_asked

STATUS_REASONS = {
    "missing_shock": "the run has no isolation in shock_log.jsonl",
    "no_survey_waves": "the run has no survey waves",
    "missing_pre_wave": "no wave was taken at or before the step of the shock",
    "missing_post_wave": "no wave was taken after the shock",
}


@dataclass(frozen=True)
class Alignment:
    folder: SurveyFolder
    shock: Shock | None
    pre: Wave | None = None
    post: Wave | None = None

    @property
    def status(self) -> str:
        if self.shock is None:
            return "missing_shock"
        if self.pre is None:
            return "missing_pre_wave" if self.post else "no_survey_waves"
        return "ok" if self.post else "missing_post_wave"

    @property
    def contrast(self) -> "Contrast | None":
        if self.shock and self.pre and self.post:
            return Contrast(self.folder, self.shock, self.pre, self.post)
        return None


@dataclass(frozen=True)
class Contrast:
    """Two waves of one run on either side of a shock, which may be another run's."""

    folder: SurveyFolder
    shock: Shock
    pre: Wave
    post: Wave

    @property
    def window_steps(self) -> int:
        return self.post.step - self.shock.step

    def asking(self, question: str) -> "Contrast":
        """Return the contrast at the same steps, with the waves that best suit this question."""
        pre, post = pair_that_asked(self.folder, question, (self.pre, self.post))
        return replace(self, pre=pre, post=post)

    def mirrored_in(self, control: SurveyFolder) -> "Contrast | None":
        """Return the same contrast in a control run, if it has such waves and no earlier shock."""
        if control.shock and control.shock.step < self.post.step:
            return None
        pre, post = (counterpart(wave, self.folder, control) for wave in (self.pre, self.post))
        if pre and post and pre.roster == self.pre.roster:
            return Contrast(control, self.shock, pre, post)
        return None


def align(folder: SurveyFolder) -> Alignment:
    """Pair the last wave at or before the run's first shock with the first wave after it."""
    shock = folder.shock
    if shock is None:
        return Alignment(folder, None)
    steps = {wave.step for wave in folder.main_waves}
    before = max((step for step in steps if step <= shock.step), default=None)
    after = min((step for step in steps if step > shock.step), default=None)
    if before is not None and after is not None:
        return Alignment(folder, shock, *fullest_pair(folder, before, after))
    pre, post = (None if step is None else main_wave(folder, step) for step in (before, after))
    return Alignment(folder, shock, pre, post)
