"""A survey folder that stays parsed between requests, until one of its files changes."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast

from django.http import Http404

from netcog_analysis import formats
from netcog_analysis.css.structure import Css, css_of_wave
from netcog_analysis.errors import NetcogError
from netcog_analysis.reading.folder import SurveyFolder
from netcog_analysis.reading.waves import Wave
from netcog_analysis.scores.pairing import asked_by_all
from netcog_analysis.scores.scorer import Scorer
from netcog_analysis.scores.truths import Scoring
from netcog_analysis.vocabulary import ALL_TIE_QUESTIONS
from netcog_web import catalog

T = TypeVar("T")
Json = dict[str, Any]

_FOLDERS_KEPT = 4
_finding = threading.Lock()


class Study:
    def __init__(self, entry: catalog.Entry) -> None:
        self.entry = entry
        self.folder = SurveyFolder(entry.survey_dir)
        self.scorer = Scorer(self.folder, Scoring())
        self.lock = threading.Lock()
        self._kept: dict[Hashable, object] = {}

    def once(self, read: Callable[..., T], *arguments: Hashable) -> T:
        """For what is costly. The arguments must be few, as waves and files are."""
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
def opened_study(entry: catalog.Entry) -> Iterator[Study]:
    """One thread at a time, since a folder fills its caches as it is read."""
    if not entry.waves:
        raise Http404(f"'{entry.name}' has no survey wave. Run: netcog survey {entry.name} first")
    version = _version(entry)
    with _finding:
        study = _study(entry, version)
    with study.lock:
        yield study


@lru_cache(maxsize=_FOLDERS_KEPT)
def _study(entry: catalog.Entry, version: Hashable) -> Study:
    """The version only ages the cache."""
    return Study(entry)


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
