"""Reading a PDF's running text, without its headers, footers and page numbers."""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from netcog.scenario.line_numbers import without_line_numbers
from netcog.scenario.passages import MOST_CHARACTERS, Document, Line, passages_in, tidy
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.text_files import MEGABYTE

MOST_MEGABYTES = 20
MOST_PAGES = 300
MOST_SECONDS = 30
_EDGE_LINES = 3
_LARGE_PICTURE = 0.3
"""A picture counts as large above this share of its page."""
_FEW_CHARACTERS = 80
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4})?\W*")
_SHORTEN = "Save only the pages that state the policy."
_RECOGNISE = "Run it through text recognition (such as ocrmypdf), or give the text as a .txt file."
_PROBLEMS = {
    "encrypted": "is encrypted. Save a copy with no password or restrictions, and give that.",
    "damaged": "is damaged, or is not a PDF. Download or export it again.",
    "bytes": f"is larger than {MOST_MEGABYTES} MB, the limit for a PDF. {_SHORTEN}",
    "pages": f"has more than {MOST_PAGES} pages, the limit for a PDF. {_SHORTEN}",
    "text": f"has more than {MOST_CHARACTERS:,} characters, the limit. {_SHORTEN}",
    "slow": f"could not be read in {MOST_SECONDS} s, the limit. {_SHORTEN}",
    "scanned": f"has no text, or next to none: it is probably scanned. {_RECOGNISE}",
    "garbled": f"has fonts that do not say which letters they draw. {_RECOGNISE}",
}

_Sign = tuple[str | int, int]
_ONLY_A_NUMBER: _Sign = ("", 0)


@dataclass(frozen=True)
class _Printed:
    """A line on a page. Lengths are in points."""

    text: str
    left: float
    right: float
    bottom: float
    size: float


def is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(5) == b"%PDF-"


def read_pdf(path: Path) -> Document:
    printed, pictured = _extracted(path)
    unnumbered = _without_line_numbers(printed)
    pages = _without_furniture(unnumbered or printed)
    scanned, illustrated = list[int](), list[int]()
    for number, (page, share) in enumerate(zip(pages, pictured, strict=True), start=1):
        if share > _LARGE_PICTURE:
            is_bare = sum(len(line.text) for line in page) < _FEW_CHARACTERS
            (scanned if is_bare else illustrated).append(number)
    text = "".join(line.text for page in pages for line in page)
    if not text or len(scanned) == len(pages):
        raise _refusal(path, "scanned")
    if sum(map(str.isalpha, text)) < len(text) / 5:
        raise _refusal(path, "garbled")
    notes = (
        unnumbered and f"{path.name}: the line numbers in the margin are dropped.",
        scanned and f"{path.name}, {_pages(scanned)}: scanned, and not read. {_RECOGNISE}",
        illustrated and f"{path.name}, {_pages(illustrated)}: words in pictures are not read.",
    )
    passages = passages_in(list(_lines(pages)))
    return Document(path, "page", passages, tuple(note for note in notes if note))


def _refusal(path: Path, problem: str) -> NetcogError:
    return NetcogError(f"{path} {_PROBLEMS[problem]}")


def _pages(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - 10} more" * (len(numbers) > 10)
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}"


def _extracted(path: Path) -> tuple[list[list[_Printed]], list[float]]:
    """Each page's lines, and the share of it that is in pictures."""
    if path.stat().st_size > MOST_MEGABYTES * MEGABYTE:
        raise _refusal(path, "bytes")
    worker = Path(__file__).with_name("pdf_worker.py")
    command = map(str, (sys.executable, "-P", worker, path, MOST_PAGES, MOST_CHARACTERS))
    try:
        done = subprocess.run(list(command), capture_output=True, timeout=MOST_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        raise _refusal(path, "slow") from None
    except subprocess.CalledProcessError as error:
        raise _refusal(path, "damaged") from error
    found = json.loads(done.stdout)
    if "problem" in found:
        raise _refusal(path, found["problem"])
    pages = [
        [
            _Printed(**line | {"text": text})
            for line in page["lines"]
            if (text := tidy(line["text"]))
        ]
        for page in found["pages"]
    ]
    return pages, [page["pictured"] for page in found["pages"]]


def _without_line_numbers(pages: list[list[_Printed]]) -> list[list[_Printed]] | None:
    if (bare := without_line_numbers([line.text for page in pages for line in page])) is None:
        return None
    texts = iter(bare)
    return [[replace(line, text=text) for line in page if (text := next(texts))] for page in pages]


def _without_furniture(pages: list[list[_Printed]]) -> list[list[_Printed]]:
    """Remove page numbers, headers and footers: edge lines that recur at the same height."""
    edges = [_edges(page, number) for number, page in enumerate(pages)]
    recurrences = Counter(sign for edge in edges for sign in set().union(*edge.values()))
    # A third, because left and right pages often have different headers.
    often = max(2, len(pages) / 3)

    def is_furniture(signs: set[_Sign]) -> bool:
        return _ONLY_A_NUMBER in signs or any(recurrences[sign] >= often for sign in signs)

    kept = [
        [line for line in page if not is_furniture(edge.get(line, set()))]
        for page, edge in zip(pages, edges, strict=True)
    ]
    return kept if any(kept) else pages


def _edges(page: list[_Printed], number: int) -> dict[_Printed, set[_Sign]]:
    """Return a page's top and bottom lines, each with signatures to match on other pages."""
    by_height, edges = sorted(page, key=lambda line: line.bottom), {}
    for line in by_height[:_EDGE_LINES] + by_height[-_EDGE_LINES:]:
        height, is_sentence = round(line.bottom / 4), line.text.endswith(".")
        signs: set[_Sign] = {(line.text if is_sentence else re.sub(r"\d+", "0", line.text), height)}
        if line in (by_height[0], by_height[-1]) and not is_sentence:
            if _PAGE_NUMBER.fullmatch(line.text.casefold()):
                signs.add(_ONLY_A_NUMBER)
            # A header that changes with the chapter can still be matched by its page number.
            if counted := re.search(r"^\d{1,4} | \d{1,4}$", line.text):
                signs.add((int(counted[0]) - number, height))
        edges[line] = signs
    return edges


def _lines(pages: list[list[_Printed]]) -> Iterator[Line]:
    numbered = [(number, line) for number, page in enumerate(pages, start=1) for line in page]
    sizes = Counter[float]()
    for _, line in numbered:
        sizes[round(line.size, 1)] += len(line.text)
    body = sizes.most_common(1)[0][0]
    drops = [a.bottom - b.bottom for page in pages for a, b in pairwise(page)]
    ordinary = sorted(drop for drop in drops if drop > body / 2) or [body]
    leading = ordinary[len(ordinary) // 4]
    width = sorted(line.right - line.left for _, line in numbered)[len(numbered) * 9 // 10]
    for (page_before, before), (page, line) in pairwise([numbered[0], *numbered]):
        gap = before.bottom - line.bottom if page == page_before else 0
        is_resized = abs(line.size - before.size) > 0.1 * body
        yield Line(
            line.text,
            page,
            is_apart=is_resized or gap > 1.25 * leading * max(line.size / (body or 1), 1),
            is_short=line.right - line.left < 0.7 * width,
            is_heading=line.size > 1.12 * body,
        )
