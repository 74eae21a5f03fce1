"""One wave as users' own code sees it: tables and NetworkX graphs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import networkx as nx

from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.network import tie_graph
from netcog_analysis.base.vocabulary import INTERACTION_TIE
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Answer, Wave

if TYPE_CHECKING:
    import pandas as pd


class WaveData:
    """One wave's data. Each method returns a fresh result, which the caller may change."""

    name: str
    step: int
    people: tuple[str, ...]
    folder: Path
    """The run's survey folder, with all its files."""

    def __init__(self, folder: SurveyFolder, wave: Wave) -> None:
        self.name, self.step, self.people = wave.id, wave.step, wave.roster
        self.folder = folder.path
        self._folder, self._wave = folder, wave

    def answers(self) -> pd.DataFrame:
        """A row for each row of the wave's file."""
        import pandas as pd

        return pd.DataFrame(self._wave.answers, columns=Answer._fields)

    def true_network(self, since: int = 0) -> nx.Graph[str]:
        """Who has talked after the step `since`. A tie's weight counts the conversations."""
        if (log := self._folder.chats_through(self.step)) is None:
            raise NetcogError(
                f"{formats.chats_path(self.folder, self.step)} is missing. Restore it."
            )
        return tie_graph(self.people, log.counts(since, self.step))

    def perceived_networks(self, instrument: str = INTERACTION_TIE) -> dict[str, nx.Graph[str]]:
        """The ties that each respondent reported. In a sample, they saw only some pairs."""
        if not (beliefs := self._wave.beliefs(instrument)) or not any(beliefs.values()):
            asked = [
                one for one in self._wave.question_types if any(self._wave.beliefs(one).values())
            ]
            raise NetcogError(
                f"The wave '{self.name}' has no ties under {instrument}."
                f"{did_you_mean(instrument, asked)} "
                f"It has them under: {', '.join(asked) or 'nothing'}."
            )
        return {
            who: tie_graph(self.people, {pair: int(said) for pair, said in pairs.items()})
            for who, pairs in beliefs.items()
        }
