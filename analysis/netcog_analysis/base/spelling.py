"""Where a name begins and ends in text, in any script."""

import re
import unicodedata
from collections.abc import Iterable

# Scripts that put no spaces between words (Thai, kana, Han) or join particles to names (Hangul).
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
LETTER = rf"[^\W_{UNSPACED}]"
# A name is not part of a longer word or of a hyphenated name.
_NAME_START = rf"(?:(?<!{LETTER})(?<!{LETTER}-)|(?!{LETTER}))"
_NAME_END = rf"(?:(?!-?{LETTER})|(?<!{LETTER}))"


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u2019", "'").split())


def name_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Compile a pattern that matches any of the names, whole and exactly as spelt."""
    # Longest first, so that "Mary Ann Lee" uses up the "Ann Lee" inside it.
    options = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(f"{_NAME_START}(?:{options}){_NAME_END}")
