"""One result as numbers for programs, and as a page for people."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from netcog.bench.results import Result, file_in
from netcog.bench.scores import BIASES, LABELS, OVERALL, PASSING, Scores, in_words
from netcog.bench.stimuli import ABILITIES, READING, VERSION
from netcog.bench.taking import stand_in_answers
from netcog_analysis.base.numbers import SIGNIFICANT, UNDEFINED, estimate_text
from netcog_analysis.base.output import write_json, write_text
from netcog_analysis.base.vocabulary import RULES, has_language_model
from netcog_analysis.measures.human_scores import CREDIT, HUMAN_STUDIES
from netcog_analysis.present.report import page
from netcog_analysis.stats.confusion import THIRD_PARTY
from netcog_analysis.stats.holm_and_power import holm

BASELINES = ("ego", "exposed", RULES)
LIMITS = (
    "The memories are short, and are handed over whole. So the benchmark does not show that a "
    "model can run a town, keep to JSON or find a memory. The days were lived by the rules mind, "
    "whose sentences are plainer than a model's."
)
_MANY_FAILED = 0.1


class Card:
    def __init__(self, result: Result) -> None:
        self.result, self.scores = result, Scores(result.answers)
        self.baselines = {
            name: Scores(stand_in_answers(name, is_quick=result.is_quick)) for name in BASELINES
        }

    def write(self, folder: Path) -> tuple[Path, Path]:
        """Write the result's file and the page, and return both paths."""
        saved, shown = (
            file_in(folder, stem, is_quick=self.result.is_quick)
            for stem in ("result.json", "card.html")
        )
        write_json(saved, self.summary() | {"answers": self.result.answers})
        write_text(shown, self._page())
        return saved, shown

    def summary(self) -> dict[str, Any]:
        return self.result.model_dump(exclude={"answers"}) | {
            "n_questions": self.scores.n_questions,
            "n_failed": self.scores.n_failed,
            "passed_reading_check": self.scores.can_read,
            "scores": {
                key: asdict(self.scores.of(key)) | {"p_holm": self._p_holm.get(key)}
                for key in LABELS
            },
            "biases": {key: asdict(one) for key, one in self.scores.biases().items()},
            "third_party": {k: asdict(one) for k, one in self.scores.third_party_rates().items()},
            "baselines": {
                name: {key: scores.of(key).value for key in LABELS}
                for name, scores in self.baselines.items()
            },
        }

    @cached_property
    def _p_holm(self) -> dict[str, float]:
        tested = {key: p for key in ABILITIES if (p := self.scores.of(key).p) is not None}
        return dict(zip(tested, holm([*tested.values()]), strict=True))

    def findings(self) -> Iterator[page.Finding]:
        scores, mind = self.scores, self.result.mind
        yield page.Finding(
            f"{mind} scores {estimate_text(scores.of(OVERALL))} overall.",
            f"Chance is 0, and the truth is 1. Knowing just one's own ties gives "
            f"{self.baselines['ego'].of(OVERALL).value:.2f}, and making full use of the memories "
            f"without inferring gives {self.baselines['exposed'].of(OVERALL).value:.2f}.",
        )
        if not scores.can_read:
            yield page.Finding(
                "It failed the reading check.",
                f"It scored {estimate_text(scores.of(READING))}, where {PASSING} passes. Low "
                "scores may then show only that it cannot do a task of this form.",
            )
        if scores.n_failed >= _MANY_FAILED * scores.n_questions:
            yield page.Finding(
                f"{scores.n_failed} of {scores.n_questions} questions got no usable answer.",
                "They are left out, which can flatter a score.",
            )
        if self.result.is_quick:
            yield page.Finding(
                "The quick benchmark has too few towns to test the abilities one by one.",
                "Leave out --quick for that. No answer is paid for twice.",
            )
        else:
            shown = [
                ABILITIES[key].lower()
                for key, p in self._p_holm.items()
                if p <= SIGNIFICANT and (scores.of(key).value or 0) > 0
            ]
            yield page.Finding(
                f"Above chance: {'; '.join(shown)}." if shown else "No ability is above chance.",
                "Each is tested over towns, with Holm's correction.",
            )
        if not has_language_model(mind):
            yield page.Finding(f"{mind} is not a language model.")

    def score_table(self) -> page.Grid:
        worded = [Scores(in_words(self.result.answers))] * self.result.by_probability
        header = ["", self.result.mind, *["As yes or no"] * len(worded), "Chance", *BASELINES]
        rows = [
            [
                *(label, estimate_text(self.scores.of(key))),
                *(_plain(one.of(key).value) for one in worded),
                *("0.00", *(_plain(one.of(key).value) for one in self.baselines.values())),
            ]
            for key, label in LABELS.items()
        ]
        return page.Grid(header, rows, "Scores, with 95% intervals over towns")

    def _beside_people(self) -> page.Grid:
        def cells(scores: Scores) -> list[Any]:
            return [*scores.third_party_rates().values(), *scores.biases().values()]

        labels = ["Hit rate on others' ties", "False-alarm rate", *BIASES.values()]
        columns = [
            [estimate_text(one) for one in cells(self.scores)],
            *([_plain(one.value) for one in cells(each)] for each in self.baselines.values()),
            *(
                [
                    *(
                        _plain(study.scores[THIRD_PARTY][k])
                        for k in ("hit_rate", "false_alarm_rate")
                    ),
                    *(_plain(study.biases.get(f"{key}_bias")) for key in BIASES),
                ]
                for study in HUMAN_STUDIES
            ),
        ]
        header = ["", self.result.mind, *BASELINES, *(study.label for study in HUMAN_STUDIES)]
        rows = [list(row) for row in zip(labels, *columns, strict=True)]
        return page.Grid(header, rows, "Answers taken as yes or no. A bias is 0 for exposed")

    def _page(self) -> str:
        result, ceiling = self.result, self.baselines["exposed"]
        dots = [
            page.Dot(label, one.value, one.low, one.high, None, ceiling.of(key).value)
            for key, label in LABELS.items()
            for one in [self.scores.of(key)]
        ]
        people = (
            "The people were asked about friendships at work, and are scored against their own "
            f"reports. Their figures give a sense of scale, and are no test. {CREDIT}"
        )
        sections = [
            page.Section(
                "Scores",
                [
                    page.Findings("", list(self.findings())),
                    page.DotPlot("0 is chance, and 1 is the truth", dots),
                    self.score_table(),
                ],
            ),
            page.Section("Biases, and people", [self._beside_people(), people, LIMITS]),
        ]
        how = "probabilities of yes" if result.by_probability else "words"
        given = (f"{k} {v}" for k, v in result.sampling.items() if v not in (None, {}))
        how += "".join(f", with {one}" for one in given)
        subtitle = (
            f"Version {VERSION}{', quick' * result.is_quick}: {self.scores.n_questions} questions, "
            f"answered in {how}. {self.scores.n_failed} failed. ego, exposed and rules "
            "are not language models."
        )
        return page.render(f"netcog bench: {result.mind}", subtitle, "", sections)


def _plain(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:z.2f}"
