"""A policy's title, which on a bill comes only after the letterhead."""

import re

from netcog.scenario.passages import Document

_SHORT_TITLE = re.compile(
    r"\b(?:cited|known)(?: and may be cited)? as,? (?:the )?[\"'`\u2018\u201c]*(?:the )?"
    r"([A-Z][^\"\u201d]{2,110}?\b(?:Act|Ordinance|Law|Regulations|Bylaw)(?:,? (?:of )?\d{4})?)"
)
_LONG_TITLE = re.compile(
    r"\b(?:AN ACT|An Act|A BILL|A Bill|AN ORDINANCE)\b:? (?:FOR AN ACT )?"
    r"(?i:to|relating|concerning|amending|providing|establishing|regarding|respecting)\b[^.;]+"
)
_LETTERHEAD = re.compile(
    r"\b(?:congress|session|legislature|assembly|parliament|senate|house of|printer's|calendar no"
    r"|introduced|engrossed|enrolled)\b|^(?:the )?(?:state|commonwealth|city|county) of\b"
    r"|^(?:a bill|an act|bill|[a-z. ]{1,6}|(?:house )?bill no\.?) ?\d*$",
    re.IGNORECASE,
)
_OPENING_PASSAGES = 40


def title_of(document: Document) -> str:
    opening = document.passages[:_OPENING_PASSAGES]
    headings = [one.text for one in opening[:3] if one.role == "heading"]
    if headings and not _LETTERHEAD.search(headings[0]):
        return headings[0]
    if short := _SHORT_TITLE.search(" ".join(one.text for one in document.passages)):
        return short[1]
    if long := _LONG_TITLE.search(" ".join(one.text for one in opening)):
        return long[0]
    file_name = re.sub(r"[\W_]+", " ", document.path.stem).strip() or "The policy"
    return next((one for one in headings if not _LETTERHEAD.search(one)), file_name)
