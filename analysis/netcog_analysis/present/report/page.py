"""A report as plain data, and the one template that turns it into a page.

Everything is text, and is escaped. The page has no script and loads nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template

from netcog_analysis.base.output import escape_controls

REPORT_NAME = "report.html"


@dataclass(frozen=True)
class Finding:
    lead: str
    """The answer, in a few words."""
    detail: str = ""


@dataclass(frozen=True)
class Findings:
    title: str
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    n_labels: int = 1
    """How many of the first columns hold words. The others hold numbers."""
    is_folded: bool = False


@dataclass(frozen=True)
class Dot:
    label: str
    value: float | None
    low: float | None
    high: float | None
    chance: float | None
    ceiling: float | None = None


@dataclass(frozen=True)
class DotPlot:
    """Scores up to 1, each with its interval, the top of its chance range, and its ceiling."""

    caption: str
    dots: Sequence[Dot]

    @property
    def ticks(self) -> list[float]:
        ends = (end for dot in self.dots for end in (dot.value, dot.low) if end is not None)
        lowest = min([-0.01, *ends])
        return [fifth / 5 for fifth in range(-5, 6) if fifth / 5 > lowest - 0.2]

    def place(self, value: float) -> str:
        low = self.ticks[0]
        return f"{100 * (min(max(value, low), 1) - low) / (1 - low):.2f}%"


@dataclass(frozen=True)
class Shares:
    """Bars of equal length, each split into the same parts."""

    caption: str
    parts: Sequence[str]
    bars: Sequence[tuple[str, Sequence[int]]]


@dataclass(frozen=True)
class Picture:
    caption: str
    png_base64: str
    file: str = ""
    """Its path from the report, for a report that cannot hold the picture itself."""


@dataclass(frozen=True)
class Bullets:
    sentences: Sequence[str]


@dataclass(frozen=True)
class Quotation:
    text: str
    source: str
    links: Sequence[tuple[str, str]]
    """Each link's text and URL. A URL must come from netcog, never from a user or a model."""


@dataclass(frozen=True)
class Transcript:
    caption: str
    lines: Sequence[tuple[str, str, str]]
    """Each has an anchor (or none, if nothing links to it), a heading and the words."""


Block = str | Findings | Grid | DotPlot | Shares | Picture | Bullets | Quotation | Transcript


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block] = field(default_factory=list)


def render(title: str, subtitle: str, notice: str, sections: Sequence[Section]) -> str:
    """A section with no blocks is left out."""
    shown = [section for section in sections if section.blocks]
    page = _template().render(title=title, subtitle=subtitle, notice=notice, sections=shown)
    return escape_controls(page)


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
