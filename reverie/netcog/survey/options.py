"""How a wave's questions are put: their form, and what each respondent is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from netcog.survey.tie_forms import TieForm, requested_form
from netcog_analysis.base.errors import NetcogError

_MOST_MEMORIES = 1000


@dataclass(frozen=True)
class WaveOptions:
    biography: bool = True
    """Show the respondent their own biography."""
    times: bool = True
    """Show the time now, and the time of each memory."""
    conversations: bool = True
    """Retrieve memories of the respondent's conversations, as well as events and thoughts."""
    memories: bool = True
    """Retrieve memories. If false, the wave shows what names and persona alone give."""
    tie_form: TieForm = "recall"
    roster: bool = False
    """Show the job and the home of each person asked about."""
    reading_check: bool = True
    """Also put planted tie questions to a language model, to see whether it can do the task."""
    all_relevant: bool = False
    """Supply every memory that bears on the ties asked about, whatever retrieval makes of it."""
    renamed: bool = False
    """Show the mind unrelated names, in case it has read about the real ones."""
    paraphrase: bool = False
    diagnostics: bool = True
    """Write what was retrieved, and what each respondent could have known."""
    retrieval_log: bool = True
    """Write the largest diagnostics file, which has every score of every memory retrieved."""
    memories_per_person: int = 30
    memories_per_pair: int = 12
    memories_for_overview: int = 50

    @property
    def is_a_control(self) -> bool:
        return self.paraphrase or self.renamed or self.all_relevant or not self.memories

    @property
    def logs_retrievals(self) -> bool:
        return self.diagnostics and self.retrieval_log


SWITCHES = (*(option.name for option in fields(WaveOptions) if option.type is bool), "pairwise")


def chosen_options(
    usual: WaveOptions, switches: Mapping[str, bool], tie_form: str | None, most: int | None
) -> WaveOptions:
    """The user's choices laid over the usual options. `most` is `--max-memories`."""
    given: dict[str, Any] = dict(switches)
    form = requested_form(tie_form, given.pop("pairwise", None))
    options = replace(usual, tie_form=form or usual.tie_form, **given)
    if options.all_relevant and not options.memories:
        raise NetcogError("--all-relevant supplies memories, so leave out --no-memories.")
    if most is None:
        return options
    if not 1 <= most <= _MOST_MEMORIES:
        raise NetcogError(
            f"--max-memories must be from 1 to {_MOST_MEMORIES:,}. For none, use --no-memories."
        )
    return replace(
        options, memories_per_person=most, memories_per_pair=most, memories_for_overview=most
    )


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """Upgrade options saved by version 0.1.0, which had no `tie_form` or `reading_check`."""
    if "tie_form" in stored:
        return stored
    form = "pairwise" if stored["pairwise"] else "checklist"
    return stored | {"tie_form": form, "reading_check": False}
