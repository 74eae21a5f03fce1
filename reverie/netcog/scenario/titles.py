"""A policy's title, which on a bill comes only after the letterhead."""

import re

from netcog.scenario.passages import Document

_SHORT_TITLE = re.compile(
    r"\b[Tt]h(?:is|ese) \w+ (?:may|shall|will) be (?:cited|known)"
    r"(?: and may be cited)? as,? (?:the )?[\"'`\u2018\u201c]*(?:the )?"
    r"([A-Z][^\"\u201d]{2,110}?\b(?:Act|Ordinance|Law|Regulations|Bylaw)(?:,? (?:of )?\d{4})?)"
)
_LONG_TITLE = re.compile(
    r"\b(?:AN ACT|An Act|A BILL|A Bill|AN ORDINANCE)\b:? (?:FOR AN ACT )?"
    r"(?i:to|relating|concerning|amending|providing|establishing|regarding|respecting)\b[^.;]+"
)
_BODY = r"(?:congress|session|legislature|general assembly|senate|house of representatives)"
_LETTERHEAD = re.compile(
    rf"(?:the |in the )?(?:\d+(?:st|nd|rd|th|d) .*{_BODY}.*|{_BODY}(?: of .*| \d+)?"
    rf"|(?:[\w-]+ ){{1,3}}(?:legislature|regular session)(?:,? \d+)?"
    r"|(?:state|commonwealth) of \w+(?: \w+)?)"
    r"|a bill|an act|(?:house|senate|assembly) (?:bill|file)\b.*|[hs]\.? ?(?:[brf]\.?)? ?\d+"
    r"|(?:printer's|calendar) no.*|as introduced|introduced|engrossed|enrolled|[ivx]+",
    re.IGNORECASE,
)
_OPENING_PASSAGES = 40


def title_of(document: Document) -> str:
    opening = document.passages[:_OPENING_PASSAGES]
    headings = [one.text for one in opening[:3] if one.role == "heading"]
    if headings and not _LETTERHEAD.fullmatch(headings[0]):
        return headings[0]
    if short := _SHORT_TITLE.search(" ".join(one.text for one in document.passages)):
        return short[1]
    if long := _LONG_TITLE.search(" ".join(one.text for one in opening)):
        return long[0]
    return re.sub(r"[\W_]+", " ", document.path.stem).strip() or "The policy"
