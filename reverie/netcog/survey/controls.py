"""Control waves, which repeat a finished wave with one thing changed."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from netcog.minds.factory import MindFactory
from netcog.minds.settings import MindSettings
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage, check_name
from netcog.store.survey_folder import survey_dir_of, wave_steps
from netcog.survey.plan import WavePlan, saved_plans
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.vocabulary import CONTROLS, KNOWN_ANSWER_MINDS

_log = logging.getLogger(__name__)
_SWITCHED: dict[str, dict[str, Any]] = {
    "paraphrase": {"paraphrase": True},
    "no-memories": {"memories": False, "all_relevant": False},
    "names-only": {"memories": False, "all_relevant": False, "biography": False},
    "all-relevant": {"memories": True, "all_relevant": True},
    "renamed": {"renamed": True},
}


def plan_controls(
    storage: Storage, run: str, wave: str, names: Sequence[str], factory: MindFactory
) -> dict[str, WavePlan | None]:
    """Plan each control wave, by its name. The plan is None if the wave was already taken."""
    wanted = [name.strip().casefold().replace("_", "-") for name in names]
    for name in wanted:
        if name not in (*CONTROLS, "all"):
            raise NetcogError(
                f"There is no control '{name}'.{did_you_mean(name, CONTROLS)} "
                f"Choose from {', '.join(CONTROLS)}."
            )
    with RunFile.open(storage.folder_of(run)) as file:
        finished, saved, folder = wave_steps(file), saved_plans(file), survey_dir_of(file)
    if wave not in finished:
        raise NetcogError(
            f"The run '{run}' has no finished wave '{wave}'.{did_you_mean(wave, finished)} "
            f"Take it first: netcog survey {run} WAVE"
        )
    base = saved[wave][0]
    # The checkout's prompt files may have changed since. A control keeps those of its wave.
    asked_for = replace(factory.settings_over(base.mind), folder_prompts=base.mind.folder_prompts)
    if asked_for != base.mind or factory.embedder_over(base.embedder) != base.embedder:
        raise NetcogError(
            f"A control is answered as its wave was, and '{wave}' was answered by "
            f"{base.mind.name}. Leave out the options that change the mind or its prompts."
        )
    planned: dict[str, WavePlan | None] = {}
    for control in CONTROLS if not wanted or "all" in wanted else dict.fromkeys(wanted):
        plan = control_of(base, control)
        if not plan.instruments:
            _log.warning("Your own instruments have no paraphrase, so that control is left out.")
            continue
        if formats.wave_path(folder, plan.wave).exists() and (
            plan.wave not in saved or saved[plan.wave][0].control != plan.control
        ):
            raise NetcogError(
                f"The run '{run}' has a wave named '{plan.wave}' that is not this control. "
                "Name the other controls, and take this one with 'netcog survey' and its flag."
            )
        planned[plan.wave] = None if plan.wave in finished else plan
    return planned


def control_of(base: WavePlan, control: str) -> WavePlan:
    return replace(
        base,
        wave=check_name(f"{base.wave}-{control}", "wave"),
        control=(control, base.wave),
        mind=MindSettings(control) if control in KNOWN_ANSWER_MINDS else base.mind,
        options=replace(base.options, **_SWITCHED.get(control, {})),
        instruments=tuple(
            one for one in base.instruments if control != "paraphrase" or not one.question
        ),
        rounds=1,
        order_of=(base.order_of or base.wave) if control in _SWITCHED else None,
    )
