"""Planning the waves that show persona drift: the trait inventory, twice at each of some steps."""

from collections.abc import Sequence
from dataclasses import replace

from netcog.core.chance import Key
from netcog.minds.factory import MindFactory
from netcog.store.runfile import RunFile
from netcog.store.storage import check_name
from netcog.store.survey_folder import wave_steps
from netcog.survey.controls import control_of
from netcog.survey.plan import WavePlan, plan_at, plan_wave, saved_plans
from netcog.survey.request import WaveRequest
from netcog.survey.sizing import LARGEST_FULL_TOWN, SampleRequest
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.vocabulary import TRAIT_INVENTORY

MOST_STEPS = 12
_MEMORIES, _USUAL_RESPONDENTS = 12, 30


def plan_drift(
    file: RunFile, name: str, steps: Sequence[int], respondents: Sequence[str], factory: MindFactory
) -> list[tuple[WavePlan, WavePlan]]:
    """A wave and its repeat for each step. The default is the start, the middle and the end."""
    last = file.checkpoint().step
    chosen = sorted(set(steps or (0, last // 2, last)))
    if not 2 <= len(chosen) <= MOST_STEPS:
        raise NetcogError(
            f"Drift is measured over 2 to {MOST_STEPS} different steps. Run the town for longer, "
            "or give others with --at."
        )
    saved, finished, planned = saved_plans(file), wave_steps(file), []
    # One mind answers throughout, even if the town has changed its own on the way.
    latest = plan_at(file, name, None, factory)
    roster, key = file.town.roster, Key(latest.seed, "", "", "drift", 0)
    named = respondents or key.shuffled(latest.respondents, "respondents")[:_USUAL_RESPONDENTS]
    for step in chosen:
        wave = check_name(f"{name}-{step}", "wave")
        request = WaveRequest(
            at=step,
            instruments=[TRAIT_INVENTORY],
            respondents=named,
            sample=SampleRequest(is_sampled=len(roster) > LARGEST_FULL_TOWN),
            switches={"diagnostics": False},
            max_memories=_MEMORIES,
        )
        # Under a name that no wave has, since this one may be finished already.
        plan = replace(
            plan_wave(file, f"{name}.new", request, factory), wave=wave, mind=latest.mind
        )
        earlier = saved[wave][0] if wave in finished else plan
        if _asked(earlier) != _asked(plan):
            raise NetcogError(
                f"The wave '{wave}' was taken with another mind, other settings or other "
                "respondents. Ask as before, or give another --name."
            )
        planned.append((earlier, control_of(earlier, "repeat")))
    return planned


def _asked(plan: WavePlan) -> tuple[object, ...]:
    return plan.mind, plan.respondents, plan.instruments, plan.step
