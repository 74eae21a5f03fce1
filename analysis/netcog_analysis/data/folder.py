"""A survey folder. Each input is read when it is first needed, and once."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TypeVar

from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.tie_warning import unrecognised_ties
from netcog_analysis.base.vocabulary import (
    BACKGROUND,
    CUMULATIVE,
    INSTRUMENT_LABELS,
    OBSERVED,
    OBSERVED_RECENT,
    RECENT,
    SCOPES,
    TRAIT_ITEMS,
    UNION,
    Scope,
)
from netcog_analysis.data import spread_rows
from netcog_analysis.data.diagnostics import Retrievals, read_retrievals
from netcog_analysis.data.evidence import (
    Evidence,
    SystemLayer,
    read_exposures,
    read_system_ties,
    read_tie_memories,
)
from netcog_analysis.data.provenance import Provenance, import_caveats, read_provenance
from netcog_analysis.data.shocks import Shock, read_shocks
from netcog_analysis.data.spread import read_heading, read_history, read_rows
from netcog_analysis.data.spread_history import History
from netcog_analysis.data.system_measures import Course, read_system_measures
from netcog_analysis.data.truth import (
    Background,
    ChatLog,
    Edges,
    read_background,
    read_chats,
    read_edges,
)
from netcog_analysis.data.waves import Wave, read_wave

T = TypeVar("T")

_NOT_FROM_A_SAMPLE = (
    "sampled, so scored with weights in sampled_scores.csv. The reference study's accuracy "
    "scores, scores by respondent, consensus and LAS networks, permutation tests, biases, top "
    "places and test-retest noise need every pair, and are left out"
)


@dataclass(frozen=True)
class Layer:
    """One meaning of "tied", and the files that say who is."""

    name: str
    files: str
    ties: frozenset[Pair]


class SurveyFolder:
    def __init__(self, path: str | PathLike[str]) -> None:
        """Open a survey folder, or the run folder that holds one."""
        given = Path(path).expanduser()
        if not given.is_dir():
            problem = "is a file" if given.exists() else "does not exist"
            raise NetcogError(f"{given} {problem}. Give a run's folder or its survey folder.")
        self.path = given / "survey" if (given / "survey").is_dir() else given
        self.spread_heading = read_heading(self.path)
        """None for a run with no story, opinion, act or system."""
        if not (self.wave_ids or self.spread_heading or self._steps(formats.edges_path)):
            raise NetcogError(
                f"{self.path} holds no perception_survey_*.csv and no ground_truth_edges_*.csv "
                "under ground_truth/. Survey the run first, or give another folder."
            )
        resolved = self.path.resolve()
        self.run_name = resolved.parent.name if resolved.name == "survey" else resolved.name
        self._edges: dict[int, Edges | None] = {}
        self._backgrounds: dict[Path, Background | None] = {}
        self._chats: dict[int, ChatLog] = {}
        self._retrievals: dict[str, Retrievals | None] = {}
        self._evidence: dict[str, Evidence | None] = {}
        self._system_ties: dict[str, dict[str, SystemLayer]] = {}

    @cached_property
    def wave_ids(self) -> list[str]:
        pattern = formats.wave_path(self.path, "*").name
        prefix, suffix = pattern.split("*")
        names = sorted(file.name for file in self.path.glob(pattern))
        return [name.removeprefix(prefix).removesuffix(suffix) for name in names]

    @cached_property
    def waves(self) -> list[Wave]:
        """The waves about the town. One of the trait inventory alone is no pre or post."""
        return [one for one in self.all_waves if not TRAIT_ITEMS.keys() >= {*one.question_types}]

    @cached_property
    def all_waves(self) -> list[Wave]:
        """The waves that have rows, by step and then by file name."""
        waves = (read_wave(self.path, wave_id, self.edges_at) for wave_id in self.wave_ids)
        return sorted(filter(None, waves), key=lambda wave: wave.step)

    @property
    def has_stories_or_opinions(self) -> bool:
        return bool(self.history and (self.history.stories or self.history.opinions))

    @cached_property
    def full_waves(self) -> list[Wave]:
        """The waves that are not sampled, so their answers need no weights."""
        return [wave for wave in self.waves if wave.sample is None]

    @cached_property
    def sampled_waves(self) -> list[Wave]:
        return [wave for wave in self.waves if wave.sample]

    def wave(self, wave_id: str) -> Wave:
        """One wave, without reading the others."""
        if wave_id not in self.wave_ids:
            raise NetcogError(
                f"{self.path} has no wave '{wave_id}'.{did_you_mean(wave_id, self.wave_ids)} "
                f"Its waves: {', '.join(self.wave_ids) or 'none'}."
            )
        wave = read_wave(self.path, wave_id, self.edges_at)
        if wave is None:
            raise NetcogError(f"{formats.wave_path(self.path, wave_id)} has no rows. Survey again.")
        return wave

    def edges_at(self, step: int) -> Edges | None:
        if step not in self._edges:
            path = formats.edges_path(self.path, step)
            self._edges[step] = self._pair_file(path, lambda: read_edges(path, step))
        return self._edges[step]

    def _pair_file(self, path: Path, read: Callable[[], T | None]) -> T | None:
        """Read a pair file if it exists. Only the reference study's scripts may leave it empty."""
        if not path.exists():
            return None
        found = read()
        waves = (formats.provenance_path(self.path, wave) for wave in self.wave_ids)
        if found is None and any(map(Path.exists, waves)):
            raise NetcogError(
                f"{path} has no rows, but netcog writes one for every pair. Restore the file, or "
                "delete it to do without this truth."
            )
        return found

    @cached_property
    def all_edges(self) -> list[Edges]:
        return list(filter(None, map(self.edges_at, self._steps(formats.edges_path))))

    @cached_property
    def chat_steps(self) -> list[int]:
        return self._steps(formats.chats_path)

    def chats_through(self, step: int) -> ChatLog | None:
        """Read the earliest chat file that reaches `step`. Chat files are cumulative."""
        found = next((later for later in self.chat_steps if later >= step), None)
        if found is None:
            return None
        if found not in self._chats:
            edges = self.edges_at(found)
            path = formats.chats_path(self.path, found)
            self._chats[found] = read_chats(path, found, edges.roster if edges else None)
        return self._chats[found]

    def chat_conflict(self, step: int) -> str | None:
        """A warning if the chat and edge files of a step count different conversations."""
        edges = self.edges_at(step)
        log = self.chats_through(step) if step in self.chat_steps else None
        if edges is None or log is None or log.counts() == Counter(edges.counts[CUMULATIVE]):
            return None
        return (
            f"The chat and edge files of step {step} disagree on who talked how often. "
            "Check that neither is cut off or comes from another run."
        )

    def background(self, wave: Wave) -> Background | None:
        """Return a wave's background ties, or None if absent or if only doubtful pairs exist."""
        found = self._background_on_file(wave)
        return found if found and (found.ties or not found.n_doubtful) else None

    def input_notes(self, waves: Sequence[Wave]) -> list[str]:
        """What was assumed, left out or not recognised in the files that the town came from."""
        notes = [note for one in self.provenance.values() for note in one.input_notes]
        for found in filter(None, map(self._background_on_file, waves)):
            if note := unrecognised_ties(len(found.ties), found.n_doubtful):
                is_unscored = found.n_doubtful and not found.ties
                notes.append(
                    note + " Nothing is scored against background ties." * bool(is_unscored)
                )
        return list(dict.fromkeys(notes))

    def _background_on_file(self, wave: Wave) -> Background | None:
        path = self._background_path(wave)
        if path not in self._backgrounds:
            self._backgrounds[path] = self._pair_file(path, lambda: read_background(path))
        return self._backgrounds[path]

    def _background_path(self, wave: Wave) -> Path:
        own = formats.wave_background_path(self.path, wave.id)
        return own if own.exists() else formats.background_path(self.path)

    @cached_property
    def shocks(self) -> list[Shock]:
        """The isolations and removals, by step."""
        path = formats.shock_log_path(self.path)
        removals = (
            Shock.removal(a.step, a.target) for a in self.acts if a.act == spread_rows.REMOVE
        )
        return sorted(
            [*(read_shocks(path) if path.exists() else ()), *removals], key=lambda one: one.step
        )

    @cached_property
    def acts(self) -> list[spread_rows.Act]:
        return read_rows(self.path, spread_rows.Act) if self.spread_heading else []

    @cached_property
    def system_measures(self) -> dict[str, Course]:
        return read_system_measures(self.path)

    @cached_property
    def history(self) -> History | None:
        heading = self.spread_heading
        return read_history(self.path, heading, self.acts) if heading else None

    @property
    def shock(self) -> Shock | None:
        """The first shock, across which waves are compared."""
        return next(iter(self.shocks), None)

    def latest_shock_before(self, step: int) -> Shock | None:
        return next((shock for shock in reversed(self.shocks) if shock.step < step), None)

    def retrievals(self, wave: Wave) -> Retrievals | None:
        if wave.id not in self._retrievals:
            path = formats.diagnostics_path(self.path, wave.id)
            self._retrievals[wave.id] = read_retrievals(path) if path.exists() else None
        return self._retrievals[wave.id]

    def evidence(self, wave: Wave) -> Evidence | None:
        """Return a wave's evidence, or None if it has no exposure file."""
        if wave.id not in self._evidence:
            exposures = formats.exposure_path(self.path, wave.id)
            memories = formats.tie_memories_path(self.path, wave.id)
            counts = formats.provenance_path(self.path, wave.id)
            self._evidence[wave.id] = None
            if exposures.exists():
                self._evidence[wave.id] = Evidence(
                    read_exposures(exposures, wave, counts),
                    read_tie_memories(memories, wave, counts) if memories.exists() else None,
                    self.provenance[wave.id].unlogged_pairs,
                )
        return self._evidence[wave.id]

    def system_layer(self, wave: Wave, question: str) -> SystemLayer | None:
        """The ties that a question asks about, if a system makes them and they are on file."""
        layer = self.provenance[wave.id].layers_asked.get(question)
        path = formats.system_ties_path(self.path, wave.id)
        if not layer or not path.exists():
            return None
        if wave.id not in self._system_ties:
            counts = formats.provenance_path(self.path, wave.id)
            self._system_ties[wave.id] = read_system_ties(path, wave, counts)
        return self._system_ties[wave.id].get(layer, {})

    @cached_property
    def provenance(self) -> dict[str, Provenance]:
        """Each wave's provenance, by wave id."""
        paths = {wave: formats.provenance_path(self.path, wave) for wave in self.wave_ids}
        return {wave: read_provenance(path) for wave, path in paths.items()}

    @cached_property
    def main_waves(self) -> list[Wave]:
        """The waves that are not controls, or all the waves if every one is a control."""
        main = [wave for wave in self.waves if self.provenance[wave.id].control is None]
        return main or self.waves

    @cached_property
    def scopes(self) -> tuple[Scope, ...]:
        """The graph scopes to score. The recent one is left out if it equals the cumulative."""
        return SCOPES if any(edges.recent_differs for edges in self.all_edges) else (CUMULATIVE,)

    def layers(self, wave: Wave) -> dict[str, Layer]:
        """The truth layers that this wave can be scored against, in the order of the tables."""
        edge_file = self._relative(formats.edges_path(self.path, wave.step))
        background_file = self._relative(self._background_path(wave))
        background = self.background(wave)
        layers = []
        if wave.edges:
            layers.append(Layer(OBSERVED, edge_file, wave.edges.ties()))
        if background:
            layers.append(Layer(BACKGROUND, background_file, background.ties))
        if wave.edges and background:
            either = wave.edges.ties() | background.ties
            layers.append(Layer(UNION, f"{background_file}+{edge_file}", either))
        if wave.edges and RECENT in self.scopes:
            layers.append(Layer(OBSERVED_RECENT, edge_file, wave.edges.ties(RECENT)))
        return {layer.name: layer for layer in layers}

    def gaps(self) -> tuple[str, ...]:
        """Notes on the inputs that the waves lack, and on the scores that are therefore missing."""
        read = {wave.id for wave in self.all_waves}
        notes = [
            f"Wave {name} is empty and is skipped." for name in self.wave_ids if name not in read
        ]
        if not self.waves:
            notes.append("There are no survey waves, so no answers are scored.")
        elif not any(map(self._background_on_file, self.waves)):
            notes.append(
                f"There is no {self._relative(formats.background_path(self.path))}, so the layers "
                f"{BACKGROUND} and {UNION} are not scored."
            )
        # Controls lack what their wave lacks, so give each note once and name all its waves.
        lacking: dict[str, list[Wave]] = defaultdict(list)
        for wave in self.waves:
            for note in wave.notes:
                lacking[f": {note}"].append(wave)
            if wave.sample:
                lacking[f": {_NOT_FROM_A_SAMPLE}"].append(wave)
            if wave.edges is None:
                lacking[
                    " can be scored against background ties only, with no edge file for step "
                    f"{wave.step}"
                ].append(wave)
            if unasked := [name for name in INSTRUMENT_LABELS if not wave.answers_to(name)]:
                lacking[f" did not ask {', '.join(unasked)}"].append(wave)
            background = self.background(wave)
            if background and (new := sorted(set(wave.roster) - set(background.roster))):
                notes.append(
                    f"The background file does not list {', '.join(new)}, who are taken to have "
                    "no background ties."
                )
        notes += [f"{self._named(waves)}{lack}." for lack, waves in lacking.items()]
        notes += [*import_caveats(self.provenance.values()), *self.input_notes(self.waves)]
        return tuple(dict.fromkeys(notes))

    def _named(self, waves: list[Wave]) -> str:
        """Name waves in prose, as in "Waves pre, post and 3 controls"."""
        ids = [wave.id for wave in waves]
        named = [one for one in ids if self.provenance[one].control_of not in ids] or ids
        n_controls = len(ids) - len(named)
        controls = f" and {n_controls} control{'s' * (n_controls > 1)}" if n_controls else ""
        return f"Wave{'s' * (len(named) > 1)} {', '.join(named)}{controls}"

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    def _steps(self, path_at: Callable[[Path, int], Path]) -> list[int]:
        """The steps for which the file that `path_at` names exists."""
        files = formats.ground_truth_dir(self.path).glob("*.csv")
        numbered = ((file, re.search(r"_(\d+)$", file.stem)) for file in files)
        return sorted(
            int(step[1])
            for file, step in numbered
            if step and file == path_at(self.path, int(step[1]))
        )
