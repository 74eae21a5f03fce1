"""The same report in Markdown."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.markdown import bullets, document, escape, markdown_table
from netcog_analysis.present.report.page import (
    Block,
    Bullets,
    Findings,
    Grid,
    Picture,
    Quotation,
    Section,
    Transcript,
)


def render_markdown(title: str, subtitle: str, notice: str, sections: Sequence[Section]) -> str:
    parts = [f"# {escape(title)}", escape(subtitle), escape(notice)]
    for section in (one for one in sections if one.blocks):
        parts.append(f"## {escape(section.title)}")
        parts += (part for block in section.blocks for part in _paragraphs(block))
    return document(*parts)


def _paragraphs(block: Block) -> Iterator[str]:
    match block:
        case str():
            yield escape(block)
        case Findings():
            yield f"### {escape(block.title)}" * bool(block.title)
            yield from (f"**{escape(x.lead)}** {escape(x.detail)}".strip() for x in block.findings)
        case Grid():
            yield from (escape(block.caption), markdown_table(block.header, block.rows))
        case Picture():
            yield from (f"![]({block.file})" * bool(block.file), escape(block.caption))
        case Bullets():
            yield bullets(block.sentences)
        case Quotation():
            yield f"> {escape(block.text)}\n>\n> {escape(block.source)}"
        case Transcript():
            yield escape(block.caption)
            yield bullets(f"{heading} {words}" for _, heading, words in block.lines)
        case _:
            raise TypeError(f"A {type(block).__name__} has no form in Markdown.")
