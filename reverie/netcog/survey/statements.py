"""What the instrument `news` asks about: the run's stories, and statements of the user's own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from netcog.store import spread
from netcog.store.runfile import RunFile
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.vocabulary import ACQUAINTANCE

_LABEL = re.compile(r"[a-z][a-z0-9_]{0,29}")
_LONGEST = 2000
_MOST = 100


@dataclass(frozen=True)
class Statement:
    label: str
    text: str
    story: str
    """The label of the matching story in the run. Empty if the statement was never planted."""


def statements_for(
    file: RunFile,
    step: int,
    last_planted: int,
    given: Mapping[str, str],
    earlier: Sequence[Statement],
) -> tuple[Statement, ...]:
    """Return the run's stories so far, then the `given` statements, or else the `earlier` ones."""
    stories = spread.stories(file, step, last_planted)
    if len(given) > _MOST:
        raise NetcogError(f"A wave can ask about {_MOST} statements of your own. Give fewer.")
    by_text = {story.text: label for label, story in stories.items()}
    own = dict(map(_checked, given.items())) or {one.label: one.text for one in earlier}
    texts = {label: story.text for label, story in stories.items()}
    texts |= {label: text for label, text in own.items() if label not in stories}
    return tuple(
        Statement(label, text, label if label in stories else by_text.get(text, ""))
        for label, text in texts.items()
    )


def typed_statements(typed: Iterable[str]) -> dict[str, str]:
    """Parse command-line values of the form LABEL=TEXT."""
    statements: dict[str, str] = {}
    for one in typed:
        before, _, after = one.partition("=")
        label, text = _checked((before, after))
        if statements.setdefault(label, text) != text:
            raise NetcogError(f"Two statements have the label '{label}'. Change one.")
    return statements


def _checked(statement: tuple[str, str]) -> tuple[str, str]:
    label = statement[0].strip().casefold()
    text = " ".join(statement[1].encode(errors="replace").decode().split())
    if not _LABEL.fullmatch(label) or label == ACQUAINTANCE or not 0 < len(text) <= _LONGEST:
        raise NetcogError(
            f"The statement '{label[:40]}' needs a label of up to 30 of a to z, 0 to 9 and '_', "
            f"other than {ACQUAINTANCE}, and a text of up to {_LONGEST:,} characters, as in "
            '--statement "mill=The mill has been sold".'
        )
    return label, text
