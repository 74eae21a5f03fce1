"""All that decides a wave. It is saved, so that the wave can be resumed, retried and replayed."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from netcog.minds.access import Access
from netcog.minds.settings import MindSettings
from netcog.store import eventlog, schema
from netcog.store.runfile import RunFile, decode, encode
from netcog.store.storage import check_name
from netcog.store.survey_folder import survey_dir_of
from netcog.survey.instrument_file import read_instruments
from netcog.survey.instruments import INSTRUMENTS, Instrument
from netcog.world.names import resolve_name
from netcog_analysis import formats
from netcog_analysis.errors import NetcogError, did_you_mean

SWITCHES = ("pairwise", "biography", "times", "conversations", "memories")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WaveOptions:
    biography: bool = True
    """Show the respondent their own biography."""
    times: bool = True
    """Show the time now, and the time of each memory."""
    conversations: bool = True
    """Retrieve memories of the respondent's conversations, as well as events and thoughts."""
    memories: bool = True
    """Retrieve anything at all. Without, the wave shows what names and persona alone give."""
    pairwise: bool = False
    """Ask tie questions one pair at a time, for the probability of yes."""
    memories_per_person: int = 30
    memories_per_pair: int = 12
    memories_for_overview: int = 50


@dataclass(frozen=True)
class WavePlan:
    wave: str
    step: int
    last_planted: int
    seed: int
    stream: str
    mind: MindSettings
    embedder: str
    respondents: tuple[str, ...]
    instruments: tuple[Instrument, ...] = INSTRUMENTS
    options: WaveOptions = WaveOptions()
    rounds: int = 1
    """One more for each `--retry-failed`."""


@dataclass(frozen=True)
class WaveRequest:
    """What the user asked for. Whatever is left out is as in an unfinished wave, or the default."""

    at: int | None = None
    instruments: Sequence[str] = ()
    instrument_file: Path | None = None
    respondents: Sequence[str] = ()
    switches: dict[str, bool] = field(default_factory=dict)
    """Fields of `WaveOptions`."""
    retry_failed: bool = False


def plan_at(file: RunFile, wave: str, step: int | None, access: Access) -> WavePlan:
    """The whole survey, by the mind in force at that step unless the user chose another."""
    with file.frozen():
        step = file.checkpoint().step if step is None else step
        eventlog.check_reached(file, step)
        config, planted = file.checkpoint(step).config, eventlog.last_planted(file, step)
    mind, embedder = access.settings_over(config.mind), access.embedder_over(config.embedder)
    return WavePlan(
        wave, step, planted, config.seed, config.stream, mind, embedder, file.town.roster
    )


def plan_wave(file: RunFile, wave: str, request: WaveRequest, access: Access) -> WavePlan:
    path = formats.wave_path(survey_dir_of(file), check_name(wave, "wave"))
    saved, is_finished = saved_plans(file).get(wave, (None, None))
    if request.retry_failed and saved and is_finished:
        if (
            request.at not in (None, saved.step)
            or _as_requested(saved, request, access, file) != saved
        ):
            raise NetcogError(
                f"--retry-failed asks the wave '{wave}' exactly as before. Leave out the options "
                "and prompt files that change it, or take a new wave."
            )
        return replace(saved, rounds=saved.rounds + 1)
    if request.retry_failed and saved is None:
        hint = did_you_mean(wave, saved_plans(file))
        raise NetcogError(f"There is no wave '{wave}' to retry.{hint} 'netcog status' lists them.")
    if path.exists() and (saved is None or is_finished):
        raise NetcogError(
            f"The run '{file.path.parent.name}' already has a wave named '{wave}' ({path}). "
            "Choose another name, or ask its failed questions again with --retry-failed."
        )
    if saved is None or is_finished or request.at not in (None, saved.step):
        return _as_requested(plan_at(file, wave, request.at, access), request, access, file)
    _log.warning("Going on with the unfinished wave '%s', of step %d.", wave, saved.step)
    return _as_requested(saved, request, access, file)


def _as_requested(plan: WavePlan, request: WaveRequest, access: Access, file: RunFile) -> WavePlan:
    mind, roster = access.settings_over(plan.mind), file.town.roster
    named = {resolve_name(name, roster) for name in request.respondents}
    options = replace(plan.options, **request.switches)
    if mind.provider == "hf" and "pairwise" not in request.switches:
        options = replace(options, pairwise=True)
    instruments = _chosen_instruments(plan.instruments, request)
    for instrument in instruments:
        if (
            options.pairwise
            and instrument.form == "tie"
            and instrument.question
            and not instrument.pair_question
        ):
            raise NetcogError(
                f"To be asked pair by pair, the instrument '{instrument.name}' needs a "
                "pair_question with {person} and {other}. Add one to its file."
            )
    return replace(
        plan,
        mind=mind,
        embedder=access.embedder_over(plan.embedder),
        respondents=tuple(sorted(named)) or plan.respondents,
        instruments=instruments,
        options=options,
    )


def _chosen_instruments(
    otherwise: tuple[Instrument, ...], request: WaveRequest
) -> tuple[Instrument, ...]:
    """Those named; else those of the user's file alone, so that nobody pays for eight more."""
    own = read_instruments(request.instrument_file) if request.instrument_file else ()
    if not request.instruments:
        return own or otherwise
    known = {instrument.name: instrument for instrument in (*INSTRUMENTS, *otherwise, *own)}
    wanted = [name.strip().casefold() for name in request.instruments]
    for name in wanted:
        if name not in known and name != "all":
            raise NetcogError(
                f"There is no instrument '{name}'.{did_you_mean(name, known)} "
                f"Choose from {', '.join(known)}, or all."
            )
    return tuple(one for name, one in known.items() if name in wanted or "all" in wanted)


def saved_plans(file: RunFile) -> dict[str, tuple[WavePlan, str | None]]:
    """Each wave's plan, and the digest of its answers if it was finished."""
    with schema.explained(file.path):
        rows = file.query("SELECT name, plan, digest FROM waves ORDER BY step, rowid")
        return {name: (decode(WavePlan, plan), digest) for name, plan, digest in rows}


def save_plan(file: RunFile, plan: WavePlan, digest: str | None) -> None:
    row = (plan.wave, plan.step, plan.last_planted, encode(plan).decode(), digest)
    with file.transaction() as connection:
        connection.execute("REPLACE INTO waves VALUES (?, ?, ?, ?, ?)", row)
