"""Prints a PDF's lines, with their places and sizes, as JSON.

It runs as a process of its own, so that a file that makes PDFium crash or labour can be refused.
Its arguments are the path, the most pages and the most characters.
"""

import json
import sys
from collections.abc import Iterator
from statistics import median
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

_MAY_COPY = 1 << 4
_BREAKING_HYPHENS = "\x02\ufffe"
"""PDFium replaces a line-ending hyphen with one of these, and omits the line break."""


def contents(path: str, most_pages: int, most_characters: int) -> dict[str, Any]:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return {"problem": "encrypted" if is_locked else "damaged"}
    if not raw.FPDF_GetDocPermissions(document) & _MAY_COPY:
        return {"problem": "encrypted"}
    if len(document) > most_pages:
        return {"problem": "pages"}
    pages, characters = [], 0
    for page in document:
        text = page.get_textpage()
        characters += text.count_chars()
        if characters > most_characters:
            return {"problem": "text"}
        pages.append({"lines": list(_lines(text)), "pictured": _share_in_pictures(page)})
        page.close()
    return {"pages": pages}


def _lines(text: Any) -> Iterator[dict[str, Any]]:
    handle, start = text.raw, 0
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(text.count_chars()))
    characters = "".join(chr(min(code, sys.maxunicode)) for code in codes) + "\n"
    for end, character in enumerate(characters):
        if character == "\n" or character in _BREAKING_HYPHENS:
            if inked := [index for index in range(start, end) if characters[index] > " "]:
                # A line's number may be drawn before or after it, and lies apart from its words.
                inked = [index for index in inked if not characters[index].isdigit()] or inked
                sample = (inked[0], inked[len(inked) // 2], inked[-1])
                boxes = [text.get_charbox(index, loose=True) for index in sample]
                words = characters[start:end] + "-" * (character != "\n")
                yield {
                    # Characters outside the basic plane arrive as surrogate pairs.
                    "text": words.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
                    "left": boxes[0][0],
                    "right": boxes[-1][2],
                    "bottom": boxes[1][1],
                    "size": median(_size(handle, index) for index in sample),
                }
            start = end + 1


def _size(handle: Any, index: int) -> float:
    """Return a character's scaled font size. Some programs use size 1 and scale the page."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    return float(raw.FPDFText_GetFontSize(handle, index) * abs(complex(matrix.c, matrix.d)))


def _share_in_pictures(page: Any) -> float:
    boxes = (one.get_bounds() for one in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return float(area / max(page.get_width() * page.get_height(), 1))


if __name__ == "__main__":
    json.dump(contents(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])), sys.stdout)
