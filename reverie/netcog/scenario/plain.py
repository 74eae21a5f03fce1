"""Reading a policy with no model, by its wording and layout. It never says who gains or loses."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from netcog.minds.templates import shorten
from netcog.scenario.passages import Document, Passage, marker_style
from netcog.scenario.schema import LONGEST_TEXT, LONGEST_TITLE, Provision, Scenario, Stakeholder
from netcog.scenario.titles import title_of
from netcog.town.sources.generated.recipe import MOST_GROUPS
from netcog.town.sources.toml_files import MAX_NAME_LENGTH
from netcog.town.text.relations import fold

_GROUPS_SUGGESTED = 5
_FEWEST_WORDS = 2
_BINDING = re.compile(
    r"\b(?:shall|must|may not|hereby|(?:is|are|be) (?:required|prohibited|banned|entitled|exempt"
    r"|eligible|abolished|repealed|capped|limited to|liable))\b"
)
_INTENDED = re.compile(
    r"\b(?:will|may|would|cannot|proposes?|pays?|receives?|applies|provides|creates|establishes"
    r"|introduces|requires|prohibits|bans|(?:is|are) (?:charged|levied|paid|raised|cut))\b"
)
_OPERATIVE = re.compile(r"(?:\w+ )?(?:provisions|measures|proposals|rules)", re.IGNORECASE)
_SUMMARY = re.compile(r"summary|overview|purpose|abstract|in brief", re.IGNORECASE)
_PREAMBLE = re.compile(
    rf"{_SUMMARY.pattern}|background|introduction|context|contents|definitions|references|findings",
    re.IGNORECASE,
)
_WHO = re.compile(
    r"\b(?:(?:(?:low|middle|high)[- ]income|small|large|rural|urban|older|young|private) )?"
    r"(?:tenants?|renters?|landlords?|home ?owners?|(?:property|business|shop|car) owners?"
    r"|developers?|builders?|drivers?|motorists?|commuters?|cyclists?|pedestrians?|passengers?"
    r"|(?:bus|rail|transit) (?:rider|user|passenger)s?"
    r"|shopkeepers?|retailers?|traders?|business(?:es)?"
    r"|employers?|employees?|workers?|farmers?|fishers?|manufacturers?|consumers?|taxpayers?"
    r"|pensioners?|retirees?|seniors|students?|teachers?|parents?|famil(?:y|ies)|carers?"
    r"|patients?|nurses?|doctors?|veterans?|migrants?|immigrants?|tourists?|visitors?"
    r"|investors?|savers?|borrowers?|smokers?|earners?|households?|residents?)\b"
)
_ANYONE = ("households", "residents", "families", "alls", "totals")
"""Group keys that, with no qualifier, mean the whole town rather than a part of it."""


def read_plainly(documents: Sequence[Document], tabled_groups: Sequence[str]) -> Scenario:
    """Read a scenario by rules, with no limit on the number of provisions."""
    provisions = [one for document in documents for one in _provisions(document)]
    first = documents[0]
    stated = [one.text for heading, one in _with_headings(first) if _SUMMARY.search(heading)]
    scenario = Scenario(
        title=shorten(title_of(first), LONGEST_TITLE),
        summary=_first_few(stated or [provision.text for provision in provisions]),
        group=_groups(documents, tabled_groups),
    )
    return scenario.model_copy(update={"provision": provisions})


def _first_few(sentences: Sequence[str]) -> str:
    text = ""
    for sentence in sentences:
        if text and len(text) + len(sentence) >= LONGEST_TEXT:
            break
        text = f"{text} {sentence}".strip()
    return shorten(text, LONGEST_TEXT)


def _with_headings(document: Document) -> Iterator[tuple[str, Passage]]:
    """Yield each sentence with the heading above it. The title does not count as a heading."""
    heading = ""
    for number, passage in enumerate(document.passages):
        if passage.role != "heading":
            yield heading, passage
        elif number or _SUMMARY.fullmatch(passage.text):
            heading = passage.text


def _provisions(document: Document) -> list[Provision]:
    """Find the provisions. If none is recognised, use each paragraph's first sentence."""
    openings = [[one] for one in document.passages if one.role in ("opening", "item")]
    lines = ([one] for one in document.passages)
    return [
        Provision(
            text=shorten(_as_sentence(passages), LONGEST_TEXT),
            passage=passages[-1].as_written,
            source=document.source_of(passages[-1:]),
        )
        for passages in list(_operative(document)) or openings or lines
    ]


def _operative(document: Document) -> Iterator[list[Passage]]:
    """Sentences that bind or promise, clauses and bullets. An item comes with its lead-in."""
    lead: Passage | None = None
    kind_listed = None
    for (heading, passage), following in zip(
        _with_headings(document), [*_with_headings(document), None][1:], strict=True
    ):
        kind = marker_style(passage.as_written)
        if lead and passage.role != "sequel" and kind != (kind_listed := kind_listed or kind):
            lead = None
        if passage.text.endswith(":") and following and following[1].role == "item":
            lead, kind_listed = passage, None
            continue
        passages = [lead, passage] if lead and passage.role == "item" else [passage]
        text = " ".join(one.text for one in passages)
        is_likely = (
            passage.role == "item" or _INTENDED.search(text) or _OPERATIVE.fullmatch(heading)
        )
        is_provision = _BINDING.search(text.lower()) or (
            is_likely and not _PREAMBLE.search(heading)
        )
        if is_provision and len(text.split()) >= _FEWEST_WORDS:
            yield passages


def _as_sentence(passages: Sequence[Passage]) -> str:
    text = re.sub(r"[;,](?: and| or)?$", "", " ".join(one.text for one in passages))
    return f"{text}." if text[-1].isalnum() else text


def _groups(documents: Sequence[Document], tabled: Sequence[str]) -> list[Stakeholder]:
    """Return the tables' groups, then the kinds of people whom the documents name most often."""
    mentions = Counter[str]()
    first_seen: dict[str, dict[str, str]] = {}
    for document in documents:
        for passage in (one for one in document.passages if one.role != "heading"):
            for key in map(group_key, _WHO.findall(passage.text.casefold())):
                mentions[key] += 1
                if key not in first_seen:
                    source = document.source_of([passage])
                    first_seen[key] = {"passage": passage.as_written, "source": source}
    names = {
        group_key(name): re.sub("[:;]", ",", name)[:MAX_NAME_LENGTH]
        for name in tabled
        if group_key(name) not in _ANYONE
    }
    for key, _ in mentions.most_common():
        if len(names) < _GROUPS_SUGGESTED and key not in _ANYONE:
            names.setdefault(key, key.capitalize())
    return [
        Stakeholder.model_validate({"name": name, "share": 1, **first_seen.get(key, {})})
        for key, name in list(names.items())[:MOST_GROUPS]
    ]


def group_key(name: str) -> str:
    """Normalise a group's name, so that "Low-income family" matches "low income families"."""
    name = fold(re.sub("[-:;,]", " ", name))
    if name.endswith(("family", "business")):
        return re.sub("y$", "i", name) + "es"
    return name if name.endswith("s") else f"{name}s"
