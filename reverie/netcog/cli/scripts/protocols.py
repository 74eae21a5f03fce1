"""The scripts that ask a mind."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from netcog.cli.options import RunName, default_storage, model_flags, wave_flags, with_flags
from netcog.cli.scripts.names import BASE_N15, BASE_N25, BASELINE, FORMAL, PREFLIGHT
from netcog.cli.scripts.verdicts import report_checks
from netcog.cli.terminal import say
from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.cli.scripts.progress import StudyRun
    from netcog.minds.factory import MindFactory
    from netcog.survey.request import WaveRequest

_AGENTS = 15
_BURN_IN, _SHOCK_STEP, _LAST_STEP = 1800, 2400, 3000
_BASELINE_WAVES = {"1200": 1200, "1800": _BURN_IN}
_WAVES_BEFORE_SHOCK = {"1800": _BURN_IN, "t2400": _SHOCK_STEP}
_WAVE_AFTER_SHOCK = "t3000_post_hub"

RunToMake = Annotated[str, Argument(metavar="RUN", help="It is made if it is not there.")]


@with_flags("factory", model_flags)
def run_formal_protocol(factory: "MindFactory", name: RunToMake = FORMAL) -> None:
    """Fork the baseline at step 1800, survey at 2400, isolate the hub, and survey at 3000."""
    run = _study_run(name, factory)
    if name == BASELINE:
        raise NetcogError(f"'{name}' is the baseline, which is never shocked. Name its fork.")
    if not run.exists:
        run.storage.check_unused(name)
        run.start_from(f"{_baseline(factory).name}@{_BURN_IN}")
    isolation, release = ("isolate-hub", _SHOCK_STEP), ("release", _LAST_STEP)
    waves = {**_WAVES_BEFORE_SHOCK, _WAVE_AFTER_SHOCK: _LAST_STEP}
    run.check_on_course(_AGENTS, waves, [isolation, release])

    for wave, step in _WAVES_BEFORE_SHOCK.items():
        run.take_wave(wave, step)
    run.shock(*isolation)
    run.take_wave(_WAVE_AFTER_SHOCK, _LAST_STEP)
    run.shock(*release)
    say(f"The formal protocol is complete. To score it: netcog analyze {name}")


@with_flags("factory", model_flags)
def verify_instruments(
    factory: "MindFactory",
    name: Annotated[
        str, Argument(metavar="RUN", help="The default is made if it is not there.")
    ] = BASELINE,
    wave: Annotated[str, Option(help="It is taken if it is not there.")] = "verify_all",
) -> None:
    """Put the eight instruments to a run, and check the rows and the failures of each."""
    from netcog.cli.operations import describe_mind
    from netcog_analysis.data.folder import SurveyFolder
    from netcog_analysis.measures.wave_checks import instrument_checks

    run = _study_run(name, factory)
    if run.exists and wave in run.status["waves"]:
        if run.wants_another_mind(wave):
            raise NetcogError(
                f"The wave '{wave}' of '{name}' was answered by {run.mind_of(wave)}, so it shows "
                f"nothing about {factory.choices.mind}. Name a new wave with --wave."
            )
        say(f"The wave '{wave}' of {name} is there already.")
    elif name == BASELINE:
        _baseline(factory).take_wave(wave, _BURN_IN)
    else:
        run.take_wave(wave, run.status["step"])
    folder = SurveyFolder(run.storage.survey_dir(name))
    say(f"Checking the answers of {describe_mind(run.mind_of(wave))}.")
    report_checks(list(instrument_checks(folder.wave(wave))))


@with_flags("factory", model_flags)
def run_preflight_n25(factory: "MindFactory", name: RunToMake = PREFLIGHT) -> None:
    """Step 25 agents to 1800, take the wave 'pre', analyse it, and write PREFLIGHT_N25.md."""
    from netcog_analysis import analyze, preflight
    from netcog_analysis.data.folder import SurveyFolder

    run = _study_run(name, factory)
    run.start_from(BASE_N25)
    run.check_on_course(preflight.AGENTS, {preflight.WAVE: _BURN_IN})
    run.take_wave(preflight.WAVE, _BURN_IN)

    folder = SurveyFolder(run.storage.survey_dir(name))
    note = folder.path / preflight.NOTE_NAME
    checks = preflight.preflight_checks(folder)
    if note.exists() and all(check.passed for check in checks):
        say(f"The analysis is there already, and so is {note}")
    else:
        analyze(folder.path)
        say(f"Wrote the analysis, and {preflight.write_note_of(folder)}")
        checks = preflight.preflight_checks(folder)
    report_checks(checks)


@with_flags("factory", model_flags)
@with_flags("request", wave_flags)
def perception_survey(
    name: RunName,
    request: "WaveRequest",
    factory: "MindFactory",
    wave: Annotated[str | None, Argument(metavar="WAVE", help="Default: step_<step>.")] = None,
) -> None:
    """Take one wave of a run."""
    from netcog.cli import operations

    run = _study_run(name, factory)
    step = run.status["step"] if request.at is None else request.at
    operations.report_wave(
        operations.survey(run.storage, name, wave or f"step_{step}", request, factory)
    )


def _study_run(name: str, factory: "MindFactory") -> "StudyRun":
    from netcog.cli.scripts.progress import StudyRun

    return StudyRun(default_storage(), name, factory)


def _baseline(factory: "MindFactory") -> "StudyRun":
    run = _study_run(BASELINE, factory)
    run.start_from(BASE_N15)
    run.check_on_course(_AGENTS, _BASELINE_WAVES)
    for wave, step in _BASELINE_WAVES.items():
        run.take_wave(wave, step)
    return run
