"""The report on persona drift: agreement, change against retest noise, and convergence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from netcog_analysis.base.numbers import SIGNIFICANT, estimate_text
from netcog_analysis.base.output import write_text
from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import RULES, has_language_model
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import duration, minds_of
from netcog_analysis.measures.personas import Inventory, changes
from netcog_analysis.present.report import page
from netcog_analysis.stats.sign_flip import FEWEST_TO_REJECT, infer
from netcog_analysis.stats.uncertainty import INTERVAL_CAVEAT, Estimate, change, mean_of

MEASURES = {
    "agreement": "Agreement with the persona as written",
    "change": "Change in an answer since the first step",
    "retest_noise": "Change in an answer when asked twice",
    "drift": "Drift: change less noise",
    "distinctness": "Difference between agents' traits",
    "speech_distinctness": "Difference between agents' speech",
}
_COPYING = (RULES, "oracle", "exposed", "ego")
_COLUMNS = {
    "label": "The time since the run began",
    "step": "The same, in steps",
    "measure": "Changes are in points, on a scale of 1 to 5",
    "value": "Its value",
    "ci_low": "Lower end of its 95% interval over agents",
    "ci_high": "Upper end of that interval",
    "n_agents": "The agents behind it",
}


@dataclass(frozen=True)
class _Moment:
    step: int
    take: Inventory
    retake: Inventory


class Drift:
    def __init__(self, survey_dir: Path, waves: Sequence[tuple[str, str]]) -> None:
        """`waves` has a wave and its repeat for each step, earliest first."""
        folder = SurveyFolder(survey_dir)
        self._run = folder.run_name
        self._moments = [
            _Moment(
                (loaded := [folder.wave(one) for one in both])[0].step,
                *(Inventory(one, folder.provenance[one.id]) for one in loaded),
            )
            for both in waves
        ]
        records = [folder.provenance[wave] for wave, _ in waves]
        self._minds, self._is_a_model = minds_of(records), has_language_model(records[0].mind)
        self._mind = records[0].mind
        self._estimates = {moment.step: self._at(moment) for moment in self._moments}

    def _beyond_noise(self, moment: _Moment) -> dict[str, float]:
        """For each agent, the change since the first step less the mean noise at the two steps."""
        first = self._moments[0]
        moved = changes([first.take, first.retake], [moment.take, moment.retake])
        noises = [changes([one.take], [one.retake]) for one in (first, moment)]
        return {who: moved[who] - (noises[0][who] + noises[1][who]) / 2 for who in moved}

    def _at(self, moment: _Moment) -> dict[str, Estimate]:
        first, take = self._moments[0], moment.take
        found = {
            "agreement": take.agreement().estimate(-1, 1),
            "retest_noise": mean_of(changes([take], [moment.retake])).estimate(0),
            "distinctness": take.distinctness().estimate(0, 1),
            "speech_distinctness": take.speech_distinctness().estimate(),
        }
        if moment is not first:
            moved = changes([first.take, first.retake], [take, moment.retake])
            found["change"] = mean_of(moved).estimate(0)
            excess = infer([*self._beyond_noise(moment).values()])
            found["drift"] = Estimate(excess.estimate, excess.low, excess.high, len(moved))
        return {key: found.get(key, Estimate(None)) for key in MEASURES}

    def rows(self) -> list[Row]:
        return [
            {
                "label": duration(step) or "start",
                "step": step,
                "measure": key,
                "value": one.value,
                "ci_low": one.low,
                "ci_high": one.high,
                "n_agents": one.n,
            }
            for step, estimates in self._estimates.items()
            for key, one in estimates.items()
        ]

    def grid(self) -> page.Grid:
        rows = [
            [title, *(estimate_text(one[key]) for one in self._estimates.values())]
            for key, title in MEASURES.items()
        ]
        rows.append(["Agents who answered", *(str(len(x.take.answers)) for x in self._moments)])
        header = ["", *(duration(step) or "start" for step in self._estimates)]
        return page.Grid(header, rows, "With 95% intervals over agents")

    def findings(self) -> Iterator[page.Finding]:
        last = self._estimates[self._moments[-1].step]
        agreement = last["agreement"]
        if agreement.value is None:
            yield page.Finding(
                "Agreement with the personas cannot be measured.",
                "It needs a trait that some personas are written with, and others without.",
            )
        else:
            verdict = "answer" if (agreement.low or 0) > 0 else "are not shown to answer"
            yield page.Finding(
                f"At the last step, agents {verdict} as their personas were written.",
                f"Agreement is {estimate_text(agreement)}. Answering all alike gives 0.",
            )
        yield self._drift_finding(last)
        for what, read in {
            "answers": Inventory.distinctness,
            "speech": Inventory.speech_distinctness,
        }.items():
            samples = [one for moment in self._moments if (one := read(moment.take)).observations]
            moved = change(samples[0], samples[-1]) if len(samples) > 1 else Estimate(None)
            if moved.low is None or moved.high is None:
                yield page.Finding(f"There is too little to say whether their {what} converged.")
            else:
                verdict = "converged" if moved.high < 0 else "grew apart" if moved.low > 0 else ""
                yield page.Finding(
                    f"Their {what} {verdict or 'showed no sign of converging'}.",
                    f"The difference between agents changed by {estimate_text(moved, 3)}.",
                )
        if not self._is_a_model:
            yield page.Finding(
                f"{self._mind} is not a language model.",
                "It copies its traits from the persona, so it cannot drift."
                * (self._mind in _COPYING),
            )

    def _drift_finding(self, last: dict[str, Estimate]) -> page.Finding:
        excess = infer([*self._beyond_noise(self._moments[-1]).values()])
        if last["drift"].n < FEWEST_TO_REJECT or excess.p is None:
            return page.Finding(f"A test of drift needs {FEWEST_TO_REJECT} agents who answered.")
        has_drifted = excess.p <= SIGNIFICANT and (excess.estimate or 0) > 0
        is_noiseless = self._is_a_model and not any(
            one["retest_noise"].value for one in self._estimates.values()
        )
        return page.Finding(
            "Their answers changed by more than retest noise."
            if has_drifted
            else "No drift beyond retest noise is shown.",
            f"The excess is {estimate_text(last['drift'])} points (p = {excess.p:.3f})."
            + " No answer changed on retest, as at temperature 0, so any change counts as drift."
            * is_noiseless,
        )

    def write(self, directory: Path) -> Path:
        from netcog_analysis.present.figures.dot_panels import picture_of, write_dot_panels

        about = f"The trait inventory at each step. {INTERVAL_CAVEAT} {self._minds}"
        table = Table("drift", about, _COLUMNS, self.rows())
        write_dot_panels(
            directory, table, MEASURES, per_row=3, same_scale=[["change", "retest_noise"]]
        )
        blocks: list[page.Block] = [
            page.Findings("", [*self.findings()]),
            self.grid(),
            picture_of(directory, table),
        ]
        sections = [page.Section("Drift", blocks)]
        text = page.render(f"Persona drift: {self._run}", self._minds, "", sections)
        write_text(path := directory / "drift.html", text)
        return path
