"""A survey folder that stays parsed between requests, until one of its files changes."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TypeVar, cast

from netcog.viewing import catalog
from netcog.viewing.query import NotFoundError
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS
from netcog_analysis.data.css import Css, css_of_wave
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.pairing import asked_by_all
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.measures.truths import Scoring

T = TypeVar("T")

_FOLDERS_KEPT = 4
_finding = threading.Lock()


class ScoredFolder:
    def __init__(self, entry: catalog.Entry) -> None:
        self.entry = entry
        self.folder = SurveyFolder(entry.survey_dir)
        self.scorer = Scorer(self.folder, Scoring())
        self.lock = threading.Lock()
        self._kept: dict[Hashable, object] = {}

    def once(self, read: Callable[..., T], *arguments: Hashable) -> T:
        """Cache a costly read. Use it only for arguments with few values, such as waves."""
        key = (read, *arguments)
        if key not in self._kept:
            self._kept[key] = read(*arguments)
        return cast(T, self._kept[key])

    def css(self, wave: Wave, question: str) -> Css:
        return self.once(css_of_wave, wave, question)

    @cached_property
    def waves(self) -> list[Wave]:
        """Those that asked something which can be scored."""
        return [wave for wave in self.folder.waves if asked_by_all([wave])]

    @cached_property
    def roster(self) -> list[str]:
        names = {name for wave in self.waves for name in wave.roster}
        for wave in self.waves:
            if wave.edges is None:  # Its roster may then lack someone who is only asked about.
                names.update(*(self.css(wave, one).roster for one in ALL_TIE_QUESTIONS))
        return sorted(names)


@contextmanager
def opened_study(entry: catalog.Entry) -> Iterator[ScoredFolder]:
    """Open a folder for one thread at a time, since reading it fills its caches."""
    if not entry.waves:
        raise NotFoundError(
            f"'{entry.name}' has no survey wave. Run: netcog survey {entry.name} first"
        )
    version = _version(entry)
    with _finding:
        study = _study(entry, version)
    with study.lock:
        yield study


@lru_cache(maxsize=_FOLDERS_KEPT)
def _study(entry: catalog.Entry, version: Hashable) -> ScoredFolder:
    """`version` is only part of the cache's key, so that a changed folder is read again."""
    return ScoredFolder(entry)


def _version(entry: catalog.Entry) -> Hashable:
    folder = entry.survey_dir
    inputs = {
        formats.shock_log_path(folder),
        *formats.ground_truth_dir(folder).glob("*.csv"),
        *formats.spread_dir(folder).glob("[!.]*"),
        *(path for wave in entry.waves for path in formats.files_of_wave(folder, wave, 0)),
    }
    present = sorted(path for path in inputs if path.exists())
    if outside := next((path for path in present if not catalog.is_in_storage(path)), None):
        raise NetcogError(
            f"{outside.relative_to(entry.folder)} is a link that leads out of storage, so it is "
            "not read. Put a copy of the file in its place."
        )
    return tuple((path, (stat := path.stat()).st_mtime_ns, stat.st_size) for path in present)
