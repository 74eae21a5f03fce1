"""What `score_css` returns. Importing this loads neither NumPy, pandas nor NetworkX."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netcog_analysis.base.results import Outputs, combine

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from netcog_analysis.base.table import Table
    from netcog_analysis.data.css import Css, Floats


class CssResult:
    """The scores of one cognitive social structure. `print` gives the readable summary."""

    def __init__(
        self,
        summary: dict[str, Any],
        tables: Sequence[Table],
        css: Css,
        networks: Mapping[str, Floats],
    ) -> None:
        self.summary = summary
        """What `netcog css --json` prints. Undefined values are None."""
        self._tables, self._css, self._networks = tables, css, networks

    def __str__(self) -> str:
        from netcog_analysis.present.css.text import readable

        return readable(self.summary)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Tidy tables by name. Undefined values are NaN."""
        import pandas as pd

        return {
            table.stem: pd.DataFrame(
                [
                    {key: cell for key, cell in row.items() if cell is not None}
                    for row in table.rows
                ],
                columns=list(table.columns),
            )
            for table in self._tables
        }

    @cached_property
    def graphs(self) -> dict[str, nx.Graph[str]]:
        """The truth and each aggregation, by name."""
        from netcog_analysis.measures.graphs import graph_of

        return {name: graph_of(self._css, matrix) for name, matrix in self._networks.items()}

    @cached_property
    def slices(self) -> dict[str, nx.Graph[str]]:
        """The ties that each perceiver reports, by perceiver."""
        from netcog_analysis.measures.graphs import graph_of

        views = zip(self._css.perceivers, self._css.answers, strict=True)
        return {name: graph_of(self._css, matrix) for name, matrix in views}

    def write(self, output_dir: str | PathLike[str]) -> Outputs:
        """Write each table as CSV with a README, and the graphs as GraphML."""
        from netcog_analysis.base.errors import file_errors
        from netcog_analysis.measures.graphs import slices_graph, write_graphml
        from netcog_analysis.present.css.text import basis

        directory = Path(output_dir).expanduser()
        graphs = {**self.graphs, "slices": slices_graph(self._css)}
        with file_errors():
            parts = [table.write(directory, basis(self.summary)) for table in self._tables]
            parts += [
                write_graphml(directory / f"{name}.graphml", graph)
                for name, graph in graphs.items()
            ]
        return combine(parts)
