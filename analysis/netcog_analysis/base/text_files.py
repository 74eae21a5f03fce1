"""Reading text files in the encodings that editors and spreadsheets really save."""

import logging
import unicodedata
from pathlib import Path

from netcog_analysis.base.errors import NetcogError

MEGABYTE = 1024 * 1024
_log = logging.getLogger("netcog.text_files")


def check_size(path: Path, max_megabytes: int) -> None:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise _unreadable(path, error) from error
    if size > max_megabytes * MEGABYTE:
        raise NetcogError(
            f"{path} is larger than {max_megabytes} MB, the limit for this kind of file. "
            "Check that it is the right file, or make it smaller."
        )


def read_text(path: Path, *, max_megabytes: int) -> str:
    """The file's text, with composed accents, LF line ends and no byte-order mark."""
    from ftfy import guess_bytes

    check_size(path, max_megabytes)
    not_text = NetcogError(f"{path} is not a text file. Save it as plain text in UTF-8.")
    try:
        text, encoding = guess_bytes(path.read_bytes())
    except OSError as error:
        raise _unreadable(path, error) from error
    except UnicodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    if not encoding.startswith("utf"):
        _log.warning(
            "%s is not in UTF-8, so it is read as Western text. If it is in another alphabet, "
            "save it as 'CSV UTF-8', or as text in UTF-8.",
            path,
        )
    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _unreadable(path: Path, error: OSError) -> NetcogError:
    return NetcogError(f"Cannot read {path}: {error.strerror}. Check the path.")
