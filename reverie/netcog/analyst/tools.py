"""The analyst's tools. Each only reads, and its arguments are data: none is a path, SQL or code."""

import base64
import io
import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

import pandas as pd
from pydantic import BaseModel, BeforeValidator, Field

from netcog.analyst.results import Result
from netcog.analyst.subject import Subject
from netcog.analyst.tables import USUAL_COLUMNS
from netcog.engine.journal import EventKind
from netcog.minds.templates import shorten
from netcog.store import eventlog
from netcog.town.text.names import resolve_name
from netcog.town.text.relations import fold
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.number_words import NUMBER_WORD

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL, _MOST_POINTS = 8, 10, 200, 2000
_CONDITION = re.compile(r"\s*(\w+)\s*(>=|<=|!=|==?|>|<)\s*(.+?)\s*")
_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def _blank_if_unused(typed: object) -> object:
    """Models have many ways to leave an argument out."""
    return "" if str(typed).strip().casefold() in ("none", "null", "true", "all") else typed


_Optional = Annotated[str, BeforeValidator(_blank_if_unused, json_schema_input_type=str | None)]


class Tool(BaseModel):
    def use(self, subject: Subject) -> Result:
        raise NotImplementedError


def _column(frame: pd.DataFrame, typed: str) -> str:
    names = {fold(name): name for name in frame.columns}
    if fold(typed) not in names:
        raise NetcogError(f"It has no column '{typed}'. Its columns: {', '.join(frame.columns)}.")
    return names[fold(typed)]


def _numbers(frame: pd.DataFrame, typed: str) -> "pd.Series[float]":
    column = frame[_column(frame, typed)]
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.count() < column.count():
        raise NetcogError(f"The column '{typed}' has words, not numbers.")
    return numbers


def _chosen(subject: Subject, table: str, where: str) -> pd.DataFrame:
    frame = whole = subject.table(table)
    for condition in filter(str.strip, re.split(r" and (?=\w+\s*[<>=!])", where, flags=re.I)):
        if not (match := _CONDITION.fullmatch(condition)):
            raise NetcogError('Write "where" as in "name = Ann Lee and age > 30", or give null.')
        name, sign, wanted = match[1], match[2], match[3].strip("'\"")
        column = _column(frame, name)
        if sign in _COMPARE or pd.api.types.is_numeric_dtype(whole[column]):
            number = pd.to_numeric(wanted, "coerce")
            if pd.isna(number):
                raise NetcogError(f'Compare {column} with one number. Join conditions by "and".')
            compare = _COMPARE.get(sign, operator.ne if sign == "!=" else operator.eq)
            frame = frame[compare(_numbers(frame, name), number)]
            continue
        known = whole[column].map(_cell).unique()
        if fold(wanted) not in map(fold, known):
            # Otherwise a misspelt name would give a count of 0, as if that were a finding.
            hint = did_you_mean(wanted, known[:2000]) or f" Some are: {'; '.join(known[:8])}."
            raise NetcogError(f"No row has '{wanted}' as its {name}.{hint}")
        frame = frame[(frame[column].map(_cell).map(fold) == fold(wanted)) != (sign == "!=")]
    return frame


def _name(typed: str, names: Sequence[str]) -> str:
    """A first name will do, if only one has it."""
    bearers = [name for name in names if fold(name).split()[0] == fold(typed)]
    return bearers[0] if len(bearers) == 1 else resolve_name(typed, names)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return (
            ""
            if pd.isna(value)
            else f"{value:.4g}"
            if abs(value) < 1
            else f"{round(value, 3):.12g}"
        )
    return "" if value is None else shorten(" ".join(str(value).split()), _LONGEST_CELL)


def _listing(note: str, header: Iterable[str], rows: Sequence[Iterable[object]]) -> Result:
    more = " Only the first are shown." * (len(rows) > _MOST_ROWS)
    return Result(note + more, [*header], [[*map(_cell, row)] for row in rows[:_MOST_ROWS]])


class ReadTable(Tool):
    tool: Literal["read_table"]
    table: str
    where: _Optional
    sort_by: _Optional
    columns: list[str] = Field(max_length=_MOST_COLUMNS)

    def use(self, subject: Subject) -> Result:
        frame = _chosen(subject, self.table, self.where)
        if sort_by := self.sort_by.strip().removeprefix("-"):
            is_rising = self.sort_by.strip().startswith("-")
            # The log's tables are in order of time, which they give in words.
            is_timed = fold(sort_by) == "time"
            frame = (
                frame.iloc[:: 1 if is_rising else -1]
                if is_timed
                else frame.sort_values(_column(frame, sort_by), ascending=is_rising, kind="stable")
            )
        usual = [one for one in USUAL_COLUMNS.get(self.table, "").split() if one in frame.columns]
        asked = [_column(frame, one) for one in (*self.columns, sort_by) if one.strip()]
        # The first column says whose row it is.
        wanted = (
            [frame.columns[0], *asked]
            if self.columns
            else [*(usual or frame.columns)][:_MOST_COLUMNS] + asked
        )
        shown = frame[[*dict.fromkeys(wanted)]]
        rows = [*shown.head(_MOST_ROWS + 1).itertuples(index=False)]
        return _listing(f"Rows: {len(frame)}.", shown.columns, rows)


class Statistic(Tool):
    tool: Literal["statistic"]
    table: str
    where: _Optional
    how: Literal["count", "sum", "mean", "median", "min", "max", "std"]
    column: _Optional
    by: _Optional

    def use(self, subject: Subject) -> Result:
        frame, note = _chosen(subject, self.table, self.where), ""
        if self.how == "count":
            values, name = pd.Series(1.0, frame.index), "count"
        else:
            values = _numbers(frame, self.column)
            note = f"Rows with a value: {values.count()}."
            name = f"{self.how} of {_column(frame, self.column)}"
        if self.how in ("min", "max") and values.count() and not self.by.strip():
            at_the_end = frame[values == values.agg(self.how)].iloc[:, 0]
            rows = [(whose, values.agg(self.how)) for whose in at_the_end]
            return _listing(note, [frame.columns[0], name], rows)
        if not self.by.strip():
            return _listing(note, [name], [[values.agg(self.how)]])
        groups = values.groupby(frame[by := _column(frame, self.by)]).agg(self.how)
        rows = [*groups.sort_values(ascending=False, kind="stable").items()]
        return _listing(f"Groups: {len(rows)}.", [by, name], rows)


class SearchLog(Tool):
    tool: Literal["search_log"]
    words: str
    speaker: _Optional

    def use(self, subject: Subject) -> Result:
        log, words = subject.log, fold(self.words).split()
        speaker = _name(self.speaker, log.file.town.roster) if self.speaker.strip() else None
        kinds = (EventKind.UTTERANCE, EventKind.DELIVERY)
        rows = [
            (one.agent, log.time_at(one.step), one.data.get("channel", "talk"), one.data["text"])
            for one in eventlog.events(log.file, *kinds, until=log.step, agent=speaker)
            if all(word in fold(one.data["text"]) for word in words)
        ]
        return _listing(
            f"Lines and posts: {len(rows)}.", ["speaker", "time", "channel", "words"], rows
        )


class WalkGraph(Tool):
    tool: Literal["walk_graph"]
    name: str

    def use(self, subject: Subject) -> Result:
        town = subject.log.file.town
        nodes, edges = (town.graph.nodes, town.graph.edges) if town.graph else ((), ())
        name = _name(self.name, sorted({*town.roster, *(node.name for node in nodes)}))
        rows = [
            (edge.target if edge.source == name else edge.source, edge.fact, edge.evidence.source)
            for edge in edges
            if name in (edge.source, edge.target)
        ]
        talks = (talk for talk in subject.log.talks if name in talk.speakers)
        partners = Counter(other for talk in talks for other in talk.others_than(name))
        note = f"{name} has talked with {len(partners)} people."
        note += f" Relations in the documents: {len(rows)}." * bool(town.graph)
        rows += [(other, f"conversations: {n}", "the log") for other, n in partners.most_common()]
        return _listing(note, ["other", "tie", "source"], rows)


class Trace(Tool):
    tool: Literal["trace"]
    story: str
    name: _Optional

    def use(self, subject: Subject) -> Result:
        log = subject.log
        if (story := log.stories.get(fold(self.story))) is None:
            raise NetcogError(f"There is no such story. Its stories: {', '.join(log.stories)}.")
        chain = [*story.hearings.values()]
        note = f"{len(chain)} of {len(log.file.town.roster)} people know it. In the order heard."
        if self.name.strip():
            name, chain = _name(self.name, log.file.town.roster), []
            note = (
                f"How it reached {name}." if name in story.hearings else f"{name} never heard it."
            )
            while hearing := story.hearings.get(chain[-1].source or "" if chain else name):
                chain.append(hearing)
        rows = [
            (x.name, x.source or "(a source)", log.time_at(x.step), x.channel, x.hops)
            for x in chain
        ]
        return _listing(note, ["name", "told_by", "time", "channel", "hops"], rows)


class Interview(Tool):
    tool: Literal["interview"]
    name: str
    question: str

    def use(self, subject: Subject) -> Result:
        words = re.findall(r"\w+", self.question.casefold())
        # The agent might only repeat it.
        if any(map(str.isdigit, self.question)) or any(map(NUMBER_WORD.fullmatch, words)):
            raise NetcogError("Ask without giving a number.")
        name, said = subject.interview(
            _name(self.name, subject.log.file.town.roster), self.question
        )
        note = "These are the agent's own words, and may be untrue."
        return Result(note, ["name", "answer"], [[name, shorten(said, 600)]])


class Chart(Tool):
    tool: Literal["chart"]
    table: str
    where: _Optional
    x: str
    y: str

    def use(self, subject: Subject) -> Result:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        frame = _chosen(subject, self.table, self.where)
        x, y = _column(frame, self.x), _column(frame, self.y)
        has_numbers = pd.api.types.is_numeric_dtype(frame[x])
        frame = frame.assign(**{y: _numbers(frame, y)}).dropna(subset=[x, y])
        shown = frame.head(_MOST_POINTS) if has_numbers else frame.nlargest(25, y)
        with rc_context({"text.parse_math": False}):
            figure = Figure((7, 4.2), dpi=100, layout="constrained")
            axes = figure.subplots()
            if has_numbers:
                axes.plot(shown[x], shown[y], "o", markersize=4)
                axes.set(xlabel=x, ylabel=y)
            else:
                labels = [shorten(_cell(one), 40) for one in shown[x]]
                axes.barh(range(len(shown)), shown[y], tick_label=labels)
                axes.set(xlabel=y, ylim=(len(shown), -1))
            figure.savefig(image := io.BytesIO(), format="png")
        note = f"The reader is shown {y} by {x}, for {len(shown)} of {len(frame)} rows."
        return Result(note, png_base64=base64.b64encode(image.getvalue()).decode())


class OpenRun(Tool):
    tool: Literal["open_run"]
    run: str

    def use(self, subject: Subject) -> Result:
        subject.open_run(self.run)
        return Result(f"The tools now read the run {subject.run}.")


AnyTool = ReadTable | Statistic | SearchLog | WalkGraph | Trace | Interview | Chart | OpenRun
