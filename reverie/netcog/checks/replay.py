"""Living a run again from its recorded replies, to show that it is what it claims to be."""

from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise

from netcog.core.errors import MindStoppedError
from netcog.core.registry import Stamp
from netcog.engine import acts, founding
from netcog.engine.config import ENGINE_VERSION
from netcog.engine.journal import ACTS, EventKind, Journal
from netcog.engine.loop import Loop
from netcog.engine.world import World
from netcog.memory.embedding import Vectors
from netcog.minds.factory import MindFactory
from netcog.minds.templates import prompt_version
from netcog.store import eventlog
from netcog.store.config_changes import check_loaded, edited
from netcog.store.imported import import_of
from netcog.store.runfile import Checkpoint, RunFile
from netcog.store.storage import Storage
from netcog.store.survey_folder import survey_dir_of
from netcog.survey.answers import Answers
from netcog.survey.plan import WavePlan, saved_plans
from netcog.survey.questionnaire import QuestionWriter
from netcog.survey.runner import respondent_mind, take_wave
from netcog.survey.snapshot import Snapshot
from netcog.survey.wave_files import is_on_file
from netcog.town.town import Statement
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError


@dataclass(frozen=True)
class Replayed:
    run: str
    step: int
    state_hash: str
    checkpoints: int
    waves: dict[str, str]
    """Each is verified, or restored if its files were missing and have been written again."""


def replay_run(
    storage: Storage,
    name: str,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    skipped: Collection[str] = (),
) -> Replayed:
    """Raises at the first checkpoint, or wave that is not `skipped`, that comes out otherwise."""
    factory = MindFactory(is_offline=True)
    with RunFile.open(storage.folder_of(name)) as file:
        # What happened in Smallville cannot be lived again, so that is taken as it was imported.
        since = imported.step if (imported := import_of(file)) else 0
        checkpoints = [one for one in file.checkpoints() if one.step >= since]
        for one in checkpoints:
            check_loaded(file, one.config.extensions_needed())
        plans = saved_plans(file)
        for plan, _ in plans.values():
            check_loaded(file, plan.extensions_needed(), plan.plugins)
        stamps = [stamp for one in checkpoints for stamp in one.config.plugins]
        of_acts = (one for one in stamps if one.kind in ("act", "ranking"))
        check_loaded(file, [(one.kind, one.name) for one in of_acts])
        stamps += (stamp for plan, _ in plans.values() for stamp in plan.plugins)
        try:
            state_hash = _relive(file, checkpoints, factory, on_progress)
            waves = {
                wave: _ask_again(file, plan, digest, factory)
                for wave, (plan, digest) in plans.items()
                if digest is not None and wave not in skipped
            }
        except MindStoppedError as error:
            raise NetcogError(
                f"'{name}' does not replay. {error} {_why(checkpoints, stamps)}"
            ) from None
    return Replayed(name, checkpoints[-1].step, state_hash, len(checkpoints), waves)


def _relive(
    file: RunFile,
    checkpoints: list[Checkpoint],
    factory: MindFactory,
    on_progress: Callable[[int, int], None],
) -> str:
    first, last = checkpoints[0], checkpoints[-1]
    embedder = factory.embedder(first.config.embedder, file.book)
    if import_of(file):
        world = file.load_world(first, embedder)
    else:
        world = founding.found_world(file.town, first.config, Vectors(embedder))
    _verify(file, world, first)
    for earlier, checkpoint in pairwise(checkpoints):
        with closing(factory.mind(earlier.config.mind, file.book)) as mind:
            loop = Loop(world, mind)
            while world.state.step < checkpoint.step:
                loop.advance()
                on_progress(world.state.step, last.step)
        _apply_inputs(file, world, checkpoint)
        _verify(file, world, checkpoint)
        if checkpoint.config.embedder != earlier.config.embedder:
            world = file.load_world(
                checkpoint, factory.embedder(checkpoint.config.embedder, file.book)
            )
        world.config = checkpoint.config
    # What a survey or a fork would load must be that same world.
    if file.load_world(last, world.vectors.embedder).state_hash() != world.state_hash():
        raise MindStoppedError("Its saved memories are not those that it lived.")
    return world.state_hash()


def _apply_inputs(file: RunFile, world: World, checkpoint: Checkpoint) -> None:
    """Do again what the researcher did between steps. A checkpoint follows each such act."""
    kinds = (EventKind.HISTORY, *ACTS)
    for event in eventlog.events(file, *kinds, until=checkpoint.step):
        if not world.state.n_events < event.id <= checkpoint.last_event:
            continue
        if event.kind == EventKind.HISTORY:
            statement = Statement(event.agent, event.data["text"], event.data["source"])
            founding.plant_history(world, [statement])
        else:
            acts.perform(world, acts.act_of(event.kind, event.agent, event.data))


def _verify(file: RunFile, world: World, checkpoint: Checkpoint) -> None:
    journal, world.journal = world.journal, Journal()

    def saved(columns: str, table: str, last: int, count: int) -> list[object]:
        sql = f"SELECT {columns} FROM {table} WHERE id > ? AND id <= ? ORDER BY id"
        return file.query(sql, last - count, last)

    events = saved("*", "events", checkpoint.last_event, len(journal.events))
    columns = "agent, step, importance, data"
    memories = saved(columns, "memories", checkpoint.last_memory, len(journal.memories))
    if world.state_hash() != checkpoint.summary.state_hash:
        raise MindStoppedError(f"The state hash differs at step {checkpoint.step}.")
    if (journal.events, journal.memories) != (events, memories):
        raise MindStoppedError(f"The saved events or memories differ by step {checkpoint.step}.")


def _ask_again(file: RunFile, plan: WavePlan, digest: str, factory: MindFactory) -> str:
    is_missing = not formats.wave_path(survey_dir_of(file), plan.wave).exists()

    def check(answers: Answers) -> bool:
        if answers.digest() != digest:
            raise MindStoppedError(f"The wave '{plan.wave}' gets other answers.")
        if not (is_missing or is_on_file(file, plan, answers)):
            raise NetcogError(
                f"The answer files of the wave '{plan.wave}' have been changed. Move "
                f"{formats.wave_path(survey_dir_of(file), plan.wave)} away, and 'netcog replay' "
                "will write them again."
            )
        return is_missing

    writer = QuestionWriter(Snapshot(file, plan, factory), plan)
    take_wave(file, writer, factory, respondent_mind(file, writer, factory), should_write=check)
    return "restored" if is_missing else "verified"


def _why(checkpoints: list[Checkpoint], stamps: list[Stamp]) -> str:
    for stamp in edited(stamps):
        return f"It was made with other code for {stamp}. To verify it, load that version."
    recorded = sorted({(one.engine_version, one.prompt_version) for one in checkpoints})
    if recorded == [(ENGINE_VERSION, prompt_version())]:
        suspect = " Or a plug-in may not be repeatable: try 'netcog plugins check'."
        return f"Its file may have been edited or damaged.{suspect * bool(stamps)}"
    versions = "; ".join(f"engine {engine}, prompts {prompts}" for engine, prompts in recorded)
    return (
        f"It was made with {versions}, and this netcog has engine {ENGINE_VERSION}, prompts "
        f"{prompt_version()}. It still opens; to verify it, use the version that made it."
    )
