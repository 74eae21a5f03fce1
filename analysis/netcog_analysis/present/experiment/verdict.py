"""`verdict.json` and `summary.json`, with MiroFish's keys. All comes from the tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scipy.special import betaincinv

from netcog_analysis.base.numbers import count, is_significant, value
from netcog_analysis.base.output import write_json
from netcog_analysis.base.table import Row
from netcog_analysis.experiment.design import fewest_to_reject
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment import caveats, comparisons, findings
from netcog_analysis.stats.sign_flip import ALPHA

VERDICT_FILE, SUMMARY_FILE = "verdict.json", "summary.json"
_ABOUT = "This is about a simulated town. It does not forecast what real people would do."
_CONFIDENCE = (
    "At least this share of new replicates would go the same way as the leading test, which is "
    "the primary test with the smallest p. It is the lower end of an exact two-sided 95% interval "
    "(Clopper and Pearson), divided among the primary tests. At 0.5 or less, the direction is not "
    "established. It says nothing of the effect's size, or of other towns and minds. It is null "
    "if there are too few replicates for any test to reject."
)
_STRENGTH = (
    "The share of replicates that went the signal's way, less the share that went the other. The "
    "direction is 'not shown' unless the test is significant after Holm's correction."
)


def confidence_of(agreeing: int, replicates: int, n_tests: int) -> float | None:
    if replicates < fewest_to_reject(n_tests):
        return None
    if not agreeing:
        return 0.0
    return round(float(betaincinv(agreeing, replicates - agreeing + 1, ALPHA / 2 / n_tests)), 3)


def _agreeing(test: Row) -> int:
    estimate = value(test, "estimate") or 0
    return count(test, "n_positive" if estimate > 0 else "n_negative") if estimate else 0


def _signal(study: Study, test: Row) -> dict[str, Any]:
    n, agreeing = count(test, "n_replicates"), _agreeing(test)
    against = count(test, "n_positive") + count(test, "n_negative") - agreeing
    way = "higher" if (value(test, "estimate") or 0) > 0 else "lower"
    label = comparisons.label(test) if "factor" in test else study.label(test)
    return {
        "signal": f"{study.outcomes[str(test['outcome'])].label}: {label}",
        "direction": way if is_significant(test, "p_holm") else "not shown",
        "strength": round((agreeing - against) / n, 3) if agreeing else 0.0,
        "agreeing_replicates": agreeing,
        **{
            key: test.get(key)
            for key in ("n_replicates", "estimate", "ci_low", "ci_high", "p_holm")
        },
    }


def verdict_of(study: Study) -> dict[str, Any]:
    of_arms = bool(study.design.contrasts)
    tests = study.agents_tests if of_arms else [x for x in study.compared if x["n_replicates"]]
    others = [
        test
        for primary in tests * of_arms
        for outcome in study.secondary_outcomes
        if is_significant(test := study.beside(primary, outcome.name), "p_holm")
    ]
    leading, confidence = min(tests, key=lambda test: value(test, "p") or 0, default=None), None
    if leading:
        n_tests = max(count(leading, "n_tests"), len(tests))
        confidence = confidence_of(_agreeing(leading), count(leading, "n_replicates"), n_tests)
    answer = caveats.headline(study)
    prediction = f"{answer.lead} {answer.detail}".strip()
    return unmeasured(prediction) | {
        "confidence": confidence,
        "leading_test": leading and _signal(study, leading)["signal"],
        "key_dynamics": [
            one
            for one in caveats.sentences(study)
            if one not in (prediction, findings.NOT_A_FORECAST)
        ],
        "signals": [
            _signal(study, test) | {"is_exploratory": place >= len(tests)}
            for place, test in enumerate([*tests, *others])
        ],
    }


def unmeasured(prediction: str) -> dict[str, Any]:
    return {
        "prediction": prediction,
        "about": _ABOUT,
        "confidence": None,
        "leading_test": None,
        "key_dynamics": [],
        "signals": [],
        "definitions": {"confidence": _CONFIDENCE, "strength": _STRENGTH},
    }


def write_verdict(
    folder: Path, verdict: Mapping[str, Any], activity: Mapping[str, Any]
) -> tuple[Path, ...]:
    write_json(folder / VERDICT_FILE, verdict)
    write_json(folder / SUMMARY_FILE, {**activity, "verdict": verdict})
    return folder / VERDICT_FILE, folder / SUMMARY_FILE
