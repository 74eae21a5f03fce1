"""Reading a policy document: PDF, Markdown, plain text or a recording."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from netcog.scenario.line_numbers import without_line_numbers
from netcog.scenario.passages import MOST_CHARACTERS, Document, Line, passages_in, tidy
from netcog.scenario.pdf import is_pdf, read_pdf
from netcog.scenario.recordings import (
    AUDIO,
    SUBTITLES,
    VIDEO,
    Transcribe,
    read_recording,
    read_subtitles,
)
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.text_files import read_text

_MOST_MEGABYTES = 4
_MARKDOWN, _TEXT = (".md", ".markdown"), (".txt", ".text", "")
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)
_RULE = re.compile(r"[-=_*~]{3,}")
_WIDEST_WRAP = 100
_TEXT_BLOCKS = ("text", "txt", "plain", "plaintext", "none", "markdown", "md")
_UNREAD = {"s_open": "struck-out words are not read", "image": "words in pictures are not read"}
_UNNUMBERED = "the line numbers in the margin are dropped"
_MOST_NOTES = 5


def read_document(path: Path, transcribe: Transcribe | None = None) -> Document:
    suffix = path.suffix.casefold()
    if suffix in SUBTITLES:
        return read_subtitles(path)
    if suffix in (*VIDEO, *AUDIO) and transcribe:
        return read_recording(path, transcribe)
    if suffix == ".pdf" or is_pdf(path):
        return read_pdf(path)
    if suffix not in (*_MARKDOWN, *_TEXT):
        raise NetcogError(
            f"{path} is not a kind of file that netcog reads. Save a document as .pdf, .txt or "
            ".md, a recording as .mp4, .mp3, .srt or .vtt, and a table of trends as .csv or .xlsx."
        )
    text = read_text(path, max_megabytes=_MOST_MEGABYTES)
    if len(text) > MOST_CHARACTERS:
        raise NetcogError(
            f"{path} has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. Give only "
            "the part that states the policy."
        )
    notes: list[str] = []
    lines = _markdown_lines(text, notes) if suffix in _MARKDOWN else _plain_lines(text, notes)
    if passages := passages_in([line for line in lines if line.text]):
        return Document(path, "line", passages, _told(path, notes))
    raise NetcogError(f"{path} has no text. Check that it is the right file.")


def _told(path: Path, notes: list[str]) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(notes))
    more = [f"{len(distinct) - _MOST_NOTES:,} more parts are not read"] * (
        len(distinct) > _MOST_NOTES
    )
    return tuple(f"{path.name}: {note}." for note in (*distinct[:_MOST_NOTES], *more))


def _plain_lines(text: str, notes: list[str], first: int = 1) -> Iterator[Line]:
    lines = ["" if _RULE.fullmatch(line) else line for line in map(tidy, text.split("\n"))]
    if unnumbered := without_line_numbers(lines):
        notes.append(_UNNUMBERED)
        lines = unnumbered
    # In a bill that is double-spaced, an empty line begins no paragraph.
    is_spaced = bool(unnumbered) and not any(map(all, pairwise(lines)))
    width = min(max(map(len, lines)), _WIDEST_WRAP)
    for number, (before, line) in enumerate(zip(["", *lines], lines, strict=False), start=first):
        yield Line(
            line, number, is_apart=not (before or is_spaced), is_short=len(line) < 0.7 * width
        )


def _is_prose(language: str, text: str) -> bool:
    """Whether a code block holds prose. Bills are often pasted into one to keep their layout."""
    if language.casefold() in _TEXT_BLOCKS:
        return True
    words = text.split()
    n_plain = sum(bool(re.fullmatch(r"[(\"'$]?[\w'-]+[%\"'),.:;]*", word)) for word in words)
    return not language and len(words) > 5 and n_plain > 0.85 * len(words)


def _markdown_lines(text: str, notes: list[str]) -> Iterator[Line]:
    """Yield a Markdown text's lines without markup, code or comments. A table row is one line."""
    from markdown_it import MarkdownIt

    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text.replace("\xa0", " "))
    if unnumbered := without_line_numbers(text.split("\n")):
        notes.append(_UNNUMBERED)
        text = "\n".join(unnumbered)
    marker, opened = "", ""
    row: list[str] = []
    first = 0
    for token in MarkdownIt().enable(["table", "strikethrough"]).parse(text):
        if token.type in ("fence", "code_block", "html_block") and token.map:
            start = token.map[0] + 1
            if token.type != "html_block" and _is_prose(token.info.strip(), token.content):
                yield from _plain_lines(token.content, notes, start + (token.type == "fence"))
            elif not token.content.startswith("<!--"):
                notes.append(f"the code or HTML in lines {start}-{token.map[1]} is not read")
        elif token.type == "list_item_open":
            marker = f"{token.info}{token.markup} "
        elif token.type == "tr_close":
            yield Line(tidy("; ".join(row)), first, is_apart=True)
            row = []
        elif token.type == "inline":
            first = token.map[0] + 1 if token.map else first
            words, is_struck = "", False
            for child in token.children or ():
                is_struck = child.type == "s_open" or (is_struck and child.type != "s_close")
                if child.type in _UNREAD:
                    notes.append(_UNREAD[child.type])
                elif child.type.endswith("break"):
                    words += "\n"
                elif child.type in ("text", "code_inline") and not is_struck:
                    words += child.content
            if opened in ("th_open", "td_open"):
                row.append(words)
                continue
            for offset, line in enumerate((marker + words).split("\n")):
                shown = {"is_heading": opened == "heading_open", "is_listed": bool(marker)}
                yield Line(tidy(line), first + offset, is_apart=not offset, **shown)
            marker = ""
        opened = token.type
