"""Writing Markdown, with plain text escaped."""

import re
from collections.abc import Iterable, Sequence

from netcog_analysis.base.output import escape_controls

# An underscore between two letters or digits is never emphasis, and column names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])")


def escape(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", escape_controls(" ".join(text.split())))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(escape, line))} |" for line in lines)


def bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {escape(sentence)}" for sentence in sentences)


def document(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
