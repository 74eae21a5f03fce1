"""A run that is open for writing: it holds the lock, steps the world and keeps it saved."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Self

from netcog.core.clock import STEPS_PER_HOUR
from netcog.core.errors import PluginError
from netcog.engine import founding
from netcog.engine.dead_town import DeadTownWatch
from netcog.engine.loop import Loop
from netcog.engine.world import World
from netcog.minds.factory import MindFactory
from netcog.minds.replies import FaultWatch, describe_failures
from netcog.store.activity import announcing
from netcog.store.config_changes import changed_config, changes_between, check_loaded
from netcog.store.interrupts import deferred_interrupt
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.store.survey_folder import write_shock_log
from netcog.town.town import Statement
from netcog_analysis.base.errors import NetcogError

AUTOSAVE_SECONDS = 3.0
MOST_STEPS_AT_ONCE = 10_000_000
_FALLBACK_SHARE = 0.25
_CACHE_KILOBYTES = 64_000
_log = logging.getLogger(__name__)


def check_steps(steps: int) -> None:
    if not 0 <= steps <= MOST_STEPS_AT_ONCE:
        raise NetcogError(
            f"Cannot run {steps} steps. Give a whole number from 0 to {MOST_STEPS_AT_ONCE:,}; "
            f"{STEPS_PER_HOUR} steps make an hour. To go back in time, fork with --from RUN@STEP."
        )


class LiveRun:
    """Every method leaves the run saved, so closing one never loses anything."""

    def __init__(self, storage: Storage, name: str, factory: MindFactory | None = None) -> None:
        self.storage, self.name, self.factory = storage, name, factory or MindFactory()
        self._world: World | None = None
        self._watches: tuple[FaultWatch, DeadTownWatch] | None = None
        with ExitStack() as stack:
            self.file = stack.enter_context(RunFile.open(storage.folder_of(name)))
            stack.callback(storage.lock(name).release)
            stack.callback(self.factory.close)
            self.file.check_whole()
            # A save touches a page of each index for each agent, far more than the usual 2 MB.
            self.file.query(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
            # Makes up for a crash between saving a shock and writing its log.
            write_shock_log(self.file)
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cleanup.close()

    @property
    def world(self) -> World:
        if self._world is None:
            checkpoint = self.file.checkpoint()
            embedder = self.factory.embedder(checkpoint.config.embedder, self.file.book)
            self._world = self.file.load_world(checkpoint, embedder)
        return self._world

    def adopt_choices(self) -> None:
        """Make the user's choices the run's own from this step on. A checkpoint records that."""
        world = self.world
        config = changed_config(world.config, self.factory)
        if config == world.config:
            return
        check_loaded(self.file, config.extensions_needed())
        self.factory.mind(config.mind, self.file.book).close()
        is_plain = not (config.mind.model or world.config.mind.model or config.plugins)
        if not is_plain or config.settings != world.config.settings:
            _log.warning(
                "From step %d, %s", world.state.step, changes_between(world.config, config)
            )
        with self._changing():
            world.config = config
            self.file.save(world, keep=True)
        self._unload()  # The embedder may be another.

    def advance(self, steps: int, on_step: Callable[[], None] = lambda: None) -> None:
        """Take steps. Ctrl-C stops at a whole one, and is raised again once that is saved."""
        check_steps(steps)
        self.adopt_choices()
        if steps:
            check_loaded(self.file, self.world.config.extensions_needed())
            self._take_steps(steps, on_step)

    def _take_steps(self, steps: int, on_step: Callable[[], None]) -> None:
        world = self.world
        try:
            self._live_through(steps, on_step)
        except PluginError:
            # Only the step that broke off need be lost. Take those before it again, and check
            # after each that the systems' state can be saved.
            broken = world.state.step
            while (unsaved := broken - 1 - self.file.checkpoint().step) > 0:
                world = self.world
                with suppress(PluginError):
                    self._live_through(unsaved, world.systems.store)
                broken = min(broken - 1, world.state.step)
            raise

    def _live_through(self, steps: int, on_step: Callable[[], None]) -> None:
        world = self.world
        if self._watches is None:
            share = self.factory.choices.max_fallback_share
            self._watches = (
                FaultWatch(_FALLBACK_SHARE if share is None else share, 3, fewest_of_a_kind=8),
                DeadTownWatch(world),
            )
        faults, vitals = self._watches
        mind = self.factory.mind(world.config.mind, self.file.book)
        loop = Loop(world, mind, faults)
        save_at = time.monotonic() + AUTOSAVE_SECONDS

        def waiting_for() -> str | None:
            key = loop.awaited
            return f"{mind.name} has yet to answer {key.agent}'s '{key.purpose}'." if key else None

        with (
            announcing(self.file.path.parent, waiting_for),
            self._changing() as should_stop,
            closing(mind),
        ):
            try:
                for _ in range(steps):
                    if should_stop() or not loop.advance(should_stop):
                        break
                    # Hourly checkpoints bound the replay that a fork of an earlier step needs.
                    is_on_the_hour = world.state.step % STEPS_PER_HOUR == 0
                    if is_on_the_hour or time.monotonic() >= save_at:
                        save_at = self._autosave(keep=is_on_the_hour)
                    if world.config.mind.model and not world.town.model:
                        vitals.check()
                    on_step()
            finally:
                if not loop.is_mid_step:
                    self.file.save(world, keep=False)
        if faults.always_failed:
            _log.warning("%s", describe_failures(faults.always_failed))

    @property
    def failed_kinds(self) -> list[str]:
        """The kinds of question that have had only fallbacks since the run was opened."""
        return list(self._watches[0].always_failed) if self._watches else []

    def _autosave(self, *, keep: bool) -> float:
        """Save, and return when the next save is due. That is later if saving is slow."""
        began = time.monotonic()
        self.file.save(self.world, keep=keep)
        ended = time.monotonic()
        return ended + max(AUTOSAVE_SECONDS, min(10 * (ended - began), 100 * AUTOSAVE_SECONDS))

    def save(self) -> None:
        """Keep a checkpoint of this step."""
        with self._changing():
            self.file.save(self.world, keep=True)

    def plant_history(self, statements: Sequence[Statement]) -> int:
        with self._changing():
            planted = founding.plant_history(self.world, statements)
            self.file.save(self.world, keep=True)
        return planted

    def save_act(
        self, change: Callable[[World], int], record: Mapping[str, object] | None = None
    ) -> None:
        """Make a change, with checkpoints either side so that the step can be forked without it.

        `change` returns the id of the event that it logged. `record` is for the shock log.
        """
        with self._changing():
            self.file.save(self.world, keep=True)
            event = change(self.world)
            shock = None if record is None else (event, json.dumps(record, ensure_ascii=False))
            self.file.save(self.world, keep=True, shock=shock)
            write_shock_log(self.file)

    @contextmanager
    def _changing(self) -> Iterator[Callable[[], bool]]:
        with deferred_interrupt() as should_stop:
            try:
                yield should_stop
            except BaseException:
                self._unload()  # The next use starts again from the file.
                raise

    def _unload(self) -> None:
        self._world = self._watches = None
