"""What was asked, each tool's result and each claim. It is kept beside the runs, not in one."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from netcog.analyst.results import Result
from netcog_analysis.base.json_files import check_format, read_record
from netcog_analysis.base.output import write_json, write_text
from netcog_analysis.present.report import page

FORMAT_VERSION = 1
PAGE = "transcript.html"
CAUTION = (
    "A language model wrote these claims. Each number in one was checked against the result that "
    "it links to. Whether the model read that result rightly was not checked."
)


@dataclass
class Claim:
    text: str
    result: int
    """Counts from 1."""


@dataclass
class Exchange:
    number: int
    question: str
    mind: str
    results: list[Result] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    problem: str = ""
    """Why there is no answer, or only a part of one."""
    format_version: int = FORMAT_VERSION


def read_exchanges(folder: Path) -> list[Exchange]:
    paths = sorted(folder.glob("question-*.json"))
    for path in paths:
        check_format(path, FORMAT_VERSION)
    return sorted((read_record(path, Exchange) for path in paths), key=lambda one: one.number)


def keep(folder: Path, exchange: Exchange) -> None:
    write_json(folder / f"question-{exchange.number:04}.json", asdict(exchange))
    sections = [page.Section(f"Question {x.number}", [*_blocks(x)]) for x in read_exchanges(folder)]
    write_text(folder / PAGE, page.render(f"Questions about {folder.name}", "", CAUTION, sections))


def _blocks(exchange: Exchange) -> Iterator[page.Block]:
    yield page.Findings("", [page.Finding(exchange.question, exchange.problem)])
    for claim in exchange.claims:
        link = (f"result {claim.result}", f"#q{exchange.number}-{claim.result}")
        yield page.Quotation(claim.text, f"{exchange.mind}, from", [link])
    for number, result in enumerate(exchange.results, start=1):
        line = (f"q{exchange.number}-{number}", result.call, result.note)
        yield page.Transcript(f"Result {number}", [line])
        if result.rows:
            yield page.Grid(result.header, result.rows, n_labels=len(result.header))
        if result.png_base64:
            yield page.Picture("", result.png_base64)
