"""Reading text files in the encodings that editors and spreadsheets really save."""

import codecs
import unicodedata
from pathlib import Path

from netcog_analysis.errors import NetcogError

MEGABYTE = 1024 * 1024


def read_text(path: Path, *, max_megabytes: int) -> str:
    """The file's text, with composed accents, LF line ends and no byte-order mark."""
    try:
        if path.stat().st_size > max_megabytes * MEGABYTE:
            raise NetcogError(
                f"{path} is larger than {max_megabytes} MB, the limit for this kind of file. "
                "Check that it is the right file, or make it smaller."
            )
        raw = path.read_bytes()
    except OSError as error:
        raise NetcogError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    text = _decode(raw)
    if text is None or "\0" in text:
        raise NetcogError(f"{path} is not a text file. Save it as plain text in UTF-8.")
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def _decode(raw: bytes) -> str | None:
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Windows-1252 is what Excel's plain "CSV" means in western locales.
    for encoding in ("utf-16",) if is_utf16 else ("utf-8-sig", "cp1252"):
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None
