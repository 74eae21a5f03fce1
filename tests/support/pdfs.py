"""PDFs made line by line, so that a test knows what is on each page."""

from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

SCAN = "a picture of a page"


def write_pdf(path, pages, *, header=None, encrypt=None):
    """A page is `SCAN` or its lines. An empty line is a gap, and '# ' makes a heading."""
    if "Vera" not in pdfmetrics.getRegisteredFontNames():
        pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))  # It has ligatures.
    canvas = Canvas(str(path), encrypt=encrypt)
    for number, page in enumerate(pages, start=1):
        if header:
            canvas.setFont("Vera", 8)
            canvas.drawString(72, 800, header(number))
            canvas.drawString(280, 40, f"Page {number} of {len(pages)}")
        if page == SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8), 200)), 30, 60, 530, 720)
        for row, line in enumerate([] if page == SCAN else page):
            canvas.setFont("Vera", 15 if line.startswith("# ") else 10)
            canvas.drawString(72, 760 - 14 * row, line.removeprefix("# "))
        canvas.showPage()
    canvas.save()
    return path
