"""Walks, actions and spells of talk, from whichever environment and movement files there are."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from netcog.store.smallville import files
from netcog.store.smallville.files import Meta, Move, Transcript
from netcog.town.map.routes import after_moves, to_moves
from netcog.town.map.tiles import Tile, TownMap
from netcog.town.sources.toml_files import read_json
from netcog_analysis.base.errors import NetcogError


@dataclass
class Walk:
    step: int
    start: Tile
    moves: str = ""


class Action(NamedTuple):
    step: int
    text: str
    address: str


@dataclass
class Spell:
    """A run of consecutive steps in which some people shared one transcript."""

    people: tuple[str, ...]
    transcript: Transcript
    first: int
    last: int


@dataclass
class Frames:
    """A run's movements, in netcog's steps. Only changes are kept, to save memory."""

    first_step: int | None = None
    tiles: dict[str, Tile] = field(default_factory=dict)
    """Where everyone was last."""
    walks: dict[str, list[Walk]] = field(default_factory=lambda: defaultdict(list))
    """Each person's walks. The first only gives their starting tile."""
    actions: dict[str, list[Action]] = field(default_factory=lambda: defaultdict(list))
    spells: list[Spell] = field(default_factory=list)

    def place(self, name: str, step: int, tile: Tile) -> None:
        before, walks = self.tiles.get(name), self.walks[name]
        self.tiles[name] = tile
        if tile == before:
            return
        is_next_door = before and abs(tile[0] - before[0]) + abs(tile[1] - before[1]) == 1
        if before is None or not is_next_door or walks[-1].step + len(walks[-1].moves) >= step:
            walks.append(Walk(step, tile))
            return
        if len(walks) == 1 or walks[-1].step + len(walks[-1].moves) < step - 1:
            walks.append(Walk(step - 1, before))
        walks[-1].moves += to_moves(before, [tile])

    def tile_at(self, name: str, step: int) -> Tile | None:
        walk = next((walk for walk in reversed(self.walks[name]) if walk.step <= step), None)
        return after_moves(walk.start, walk.moves[: step - walk.step]) if walk else None


def read_frames(folder: Path, meta: Meta, town_map: TownMap) -> Frames:
    """Read the step files up to the last save. Later ones have no memories to go with them."""
    with_positions = files.steps_on_file(folder, "environment")
    with_moves = {step for step in files.steps_on_file(folder, "movement") if step < meta.step}
    steps = with_positions | {*with_moves, *(step + 1 for step in with_moves), meta.step}
    frames, roster = Frames(), meta.persona_names
    moves: dict[str, Move] = {}
    going_on: dict[Transcript, Spell] = {}
    for theirs in sorted(step for step in steps if step <= meta.step):
        step, tiles = meta.our_step(theirs), {}
        path = files.step_file(folder, "environment", theirs)
        if theirs - 1 in with_moves and theirs not in with_positions:
            path = files.step_file(folder, "movement", theirs - 1)
            tiles = {name: move.movement for name, move in moves.items()}
        elif theirs in with_positions or theirs == meta.step:
            with _dispensable(theirs < meta.step or theirs - 1 in with_moves):
                tiles = files.read_positions(folder, theirs, roster)
        for name, tile in tiles.items():
            if not town_map.contains(tile):
                raise NetcogError(
                    f"{path}: {name} is at {list(tile)}, which is off the map. "
                    "Move them, or check that this is the town's map."
                )
            frames.place(name, step, tile)
        if tiles and frames.first_step is None:
            frames.first_step = step
        if theirs in with_moves:
            with _dispensable(theirs + 1 < meta.step or meta.step in with_positions):
                moves = _read_moves(files.step_file(folder, "movement", theirs), roster)
            _note_actions(frames, step, moves)
            going_on = _note_talk(frames, step, moves, going_on)
    return frames


@contextmanager
def _dispensable(is_so: bool) -> Iterator[None]:
    """If `is_so`, add to any error in the block that the bad file can simply be deleted."""
    try:
        yield
    except NetcogError as error:
        if not is_so:
            raise
        raise NetcogError(f"{error} Or delete it: the run imports without that step.") from error


def _read_moves(path: Path, roster: list[str]) -> dict[str, Move]:
    found = read_json(path, files.Movement).persona
    if missing := [name for name in roster if name not in found]:
        raise NetcogError(f"{path} has no move for {missing[0]}. Restore the file.")
    return {name: found[name] for name in roster}


def _note_actions(frames: Frames, step: int, moves: dict[str, Move]) -> None:
    for name, move in moves.items():
        text, at, address = move.description.rpartition(" @ ")
        now = (text, address) if at else (move.description, "")
        actions = frames.actions[name]
        if now[0] and (not actions or actions[-1][1:] != now):
            actions.append(Action(step, *now))


def _note_talk(
    frames: Frames, step: int, moves: dict[str, Move], before: dict[Transcript, Spell]
) -> dict[Transcript, Spell]:
    """Record who is talking at a step. Return the spells that are under way."""
    holders: dict[Transcript, list[str]] = defaultdict(list)
    for name, move in moves.items():
        if move.chat:
            holders[move.chat].append(name)
    going_on = {}
    for transcript, names in holders.items():
        if (spell := before.get(transcript)) is None:
            frames.spells.append(spell := Spell((), transcript, step, step))
        speakers = (speaker for speaker, _ in transcript if speaker in moves)
        spell.people = tuple(dict.fromkeys([*spell.people, *speakers, *names]))
        spell.last, going_on[transcript] = step, spell
    return going_on
