"""The three forms of a tie question, and which of them a wave takes when the user names none."""

from collections.abc import Iterable
from typing import Literal, get_args

from netcog.minds.settings import MindSettings
from netcog_analysis.base.errors import NetcogError, did_you_mean

TieForm = Literal["recall", "checklist", "pairwise"]
TIE_FORMS: tuple[TieForm, ...] = get_args(TieForm)


def checked_tie_form(typed: str) -> TieForm:
    for form in TIE_FORMS:
        if form == str(typed).strip().casefold():
            return form
    raise NetcogError(
        f"There is no tie form '{typed}'.{did_you_mean(str(typed), TIE_FORMS)} "
        f"Choose from {', '.join(TIE_FORMS)}."
    )


def requested_form(typed: str | None, pairwise: bool | None) -> TieForm | None:
    """Return the tie form requested. `pairwise` is shorthand for "pairwise" or "checklist"."""
    if typed is None:
        return None if pairwise is None else "pairwise" if pairwise else "checklist"
    form = checked_tie_form(typed)
    if pairwise not in (None, form == "pairwise"):
        raise NetcogError(f"The tie form {form} contradicts the switch pairwise. Leave that out.")
    return form


def usual_form(mind: MindSettings, earlier: Iterable[tuple[MindSettings, TieForm]]) -> TieForm:
    """Return the form of the run's first wave, to keep waves comparable, or the mind's default.

    Waves by this same mind take priority. A wave is skipped if its mind has another default form,
    unless that default is the checklist and this mind's is recall.
    """
    own = _own_form(mind)
    forms = [
        (other.name != mind.name, form)
        for other, form in earlier
        if _own_form(other) == own or (own, _own_form(other)) == ("recall", "checklist")
    ]
    return min(forms, key=lambda one: one[0], default=(True, own))[1]


def _own_form(mind: MindSettings) -> TieForm:
    if mind.provider == "hf":
        return "pairwise"
    # A user who has overridden the checklist prompt expects it to be used.
    has_own_checklist = any(map(_is_checklist_prompt, mind.overrides))
    has_own_recall = any("recall" in name for name in mind.overrides)
    return "checklist" if has_own_checklist and not has_own_recall else "recall"


def _is_checklist_prompt(name: str) -> bool:
    is_batch = name.startswith("csn_") and "_batch_" in name
    return is_batch or name in ("custom_tie.txt", "respondent.txt")
