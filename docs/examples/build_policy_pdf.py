"""Typeset the example policy's Markdown as the PDF beside it. Run it with `uv run python`."""

from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from netcog.scenario.reading import EXAMPLE_FILES


def build(source: Path, pdf: Path) -> None:
    styles, markdown = getSampleStyleSheet(), MarkdownIt()
    body = styles["BodyText"].clone("body", fontSize=11, leading=15, spaceBefore=9)
    item = body.clone("item", leftIndent=28, bulletIndent=14, spaceBefore=3)
    headings = {"h1": styles["Title"], "h2": styles["Heading2"].clone("part", keepWithNext=True)}
    tokens, story = markdown.parse(source.read_text(encoding="utf-8")), []
    for opening, token in pairwise(tokens):
        if token.type == "inline":
            text, is_listed = markdown.renderInline(token.content), opening.level > 0
            style = headings.get(opening.tag, item if is_listed else body)
            story.append(Paragraph(text, style, bulletText="\u2022" if is_listed else None))

    def furnish(canvas, document) -> None:
        canvas.setFont("Helvetica", 8)
        canvas.drawString(78, A4[1] - 45, "Town Centre Road Charge: an invented example")
        canvas.drawCentredString(A4[0] / 2, 40, f"Page {document.page}")

    template = SimpleDocTemplate(str(pdf), title="Town Centre Road Charge", invariant=True)
    template.build(story, onFirstPage=furnish, onLaterPages=furnish)


if __name__ == "__main__":
    build(EXAMPLE_FILES[0].with_suffix(".md"), EXAMPLE_FILES[0])
