"""Who a sentence names, what it says of its owner's tie to them, and the ties that follow.

The cue rules are conservative: a doubtful pair is left untied and marked for review.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from netcog.world.town import Statement

EXTRACTION_METHOD = "conservative_relation_cue_rules_v1"

# Cues are matched in lower case, after each name has been replaced by "@".
KIN = (
    r"(?:wife|husband|spouse|(?:grand|step)?(?:mother|father|parent|son|daughter|child)"
    r"|children|brother|sister|sibling|aunt|uncle|niece|nephew|cousin|fianc[eé]e?)s?"
)
_TALK = r"(?:talk|chat|speak)s?"
_OFTEN = r"(?:often|sometimes|regularly|frequently|daily|a lot|(?:every|most) \w+)"
_STRONG_CUES = {
    "housemate": r"(?:house|room|flat)[- ]?mates?|live together|live with @|share a (?:house|flat)",
    "dormmate": r"dorm[- ]?mates?",
    "classmate": r"(?:class|school)[- ]?mates?",
    "neighbor": r"neighbou?rs?|next door to (?:@|you)",
    "friend": r"(?:boy|girl)?friends?|friendship",
    "close": r"close (?:friends?|with|to (?:@|you))|(?:are|'re|been)(?: \w+)? close(?! to| by)",
    "known": r"(?:have|has|'ve)(?: \w+)? known(?! that| about| of)|know (?:@|each other) well",
    "knows_as_role": r"know @ as",
    "customer": r"(?<!frequent )(?:customer|client)s?",
    "crush": r"crush(?:es)? on|in love with",
    "student_professor": (
        r"(?:student|professor|teacher)s? (?:at|in) your|teach(?:es)? you|you teach @"
        r"|your(?: \w+)? (?:student|professor|teacher|tutor|mentor|advis[eo]r)s?"
    ),
    "antagonism": (
        r"(?:do not|don't)(?: really)? like @"
        r"|(?:dislike|hate|resent|distrust)s? (?:@|you|each other)"
        r"|(?:cannot|can't) stand @|annoying|rivals?|enem(?:y|ies)|(?:feud|quarrel|fight)(?:ing|s)?"
    ),
    "talks_often": rf"{_OFTEN} {_TALK}|{_TALK}(?: (?:to|with) \S+)? {_OFTEN}",
    "family": rf"your(?: \w+)? {KIN}|are {KIN}|are married|married to (?:@|you)",
    "colleague": r"colleagues?|co-?workers?|work together|work with @|your (?:boss|employee)",
}
_WEAK_CUES = {
    "met": r"met|acquaintances?",
    "frequent_customer": r"(?:frequent|regular) customers?",
    "seen": r"sees?|seen|noticed",
    "works_at": r"(?:works?|working) (?:at|in)|runs",
    "vague_like": r"(?:like|admire) @|cute|cool|nice|kind-hearted",
    "location_overlap": r"(?:go|goes) to|visit(?:s|ed)?|frequents?|spends? time at",
}
STRONG_LABELS = frozenset(_STRONG_CUES)
NO_CUE = "name_mention_without_relation_cue"

# The "'s" keeps out "your friend's dog" and "you like @'s art".
_CUES = {
    label: re.compile(rf"(?:(?<!\w)|(?='))(?:{pattern})(?!\w|'s)")
    for label, pattern in (_STRONG_CUES | _WEAK_CUES).items()
}
_NOT = r"(?:\bnot\b(?! only)|n't\b|\b(?:never|no longer|hardly|barely|rarely|neither)\b)"
_NOT_TALKED = re.compile(rf"{_NOT}(?: \w+){{0,2}} (?:talk(?:ed)?|spoken?|speak|chat(?:ted)?)\b")
_BARELY_KNOWN = re.compile(
    rf"{_NOT}(?: \w+)? know (?:much|\S+ (?:very )?well)|(?:barely|hardly) know"
)
# A denial or a wish reaches a few words ahead, and never into the next clause.
_DOUBT = re.compile(
    rf"(?:{_NOT}|\bused to\b|\bformer\b|\b(?:wish|(?:want|hope|would like) to be(?:come)?)\b"
    r"|\b(?:is|are) no\b)(?: (?!(?:but|yet|though|although|who|whom|because|and)\b)[\w@']+){0,4} ?$"
    r"|\bex-$"
)
# What stands before or after a cue in "@'s friend", "@ and @ are friends", "@ is a friend of @".
_FEW_WORDS = r"(?: (?!your?\b)\w+){0,4} $"
_POSSESSOR = re.compile(
    r"(?<!you are )(?<!you're )(?<!\w)(?:@'s|your \w+'s|his|her|their)(?: \w+)? $"
    r"|\bwith(?: a| some)? $"
)
_SUBJECTS = re.compile(rf"(?P<owner>\byou(?:,| and) )?@(?P<more>(?:(?:,|,? and) @)*){_FEW_WORDS}")
_OBJECT = re.compile(r"(?: (?:of|with|to))? @")
_WORD = re.compile(r"[^\W\d_]+")
_NAME_RUN = re.compile(r"@(?:[ -]@)+")
# Scripts that put no spaces between words (Thai, kana, Han) or join particles to names (Hangul).
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?-i:[^\W_{_UNSPACED}])"
# A name is not part of a longer word or of a hyphenated name.
_NAME_START = rf"(?:(?<!{_LETTER})(?<!{_LETTER}-)|(?!{_LETTER}))"
_NAME_END = rf"(?:(?!-?{_LETTER})|(?<!{_LETTER}))"


@dataclass(frozen=True)
class BackgroundTie:
    """One row of background_social_edges.csv."""

    node_a: str
    node_b: str
    tie_background: int
    needs_review: int
    relation_types: str
    evidence_a: str
    evidence_b: str
    review_notes: str
    source_file: str
    extraction_method: str


def fold(text: str) -> str:
    """The form in which typed names are compared: blind to case, spacing and apostrophe style."""
    return tidy(text).casefold()


def named_in(text: str, roster: Sequence[str]) -> list[str]:
    """The people whose whole full name is in the text, once each, in order of appearance."""
    pattern, by_folded = _name_finder(tuple(roster))
    return list(dict.fromkeys(by_folded[found] for found in pattern.findall(fold(text))))


def cues(statement_text: str, roster: Sequence[str] = ()) -> frozenset[str]:
    """The labels for what a statement says of its owner's tie to the people it names.

    Capitalised words are taken for names. Give the roster to catch names in any case or script.
    """
    text = _without_names(statement_text, roster)
    labels = {
        label
        for label, pattern in _CUES.items()
        if any(_is_asserted(text, match, label) for match in pattern.finditer(text))
    }
    if _NOT_TALKED.search(text):
        labels.add("not_talked")
        if "met" in labels:
            labels.add("met_not_talked")
    return frozenset(labels)


def background_ties(roster: Sequence[str], statements: Sequence[Statement]) -> list[BackgroundTie]:
    """A row for every unordered pair, sorted. Any strong cue, from either side, makes a tie."""
    evidence: dict[tuple[str, str], list[Statement]] = defaultdict(list)
    for statement in dict.fromkeys(statements):
        for other in named_in(statement.text, roster):
            evidence[statement.owner, other].append(statement)
    source_file = ";".join(sorted({statement.source for statement in statements}))
    return [
        _tie(a, b, (evidence.get((a, b), []), evidence.get((b, a), [])), source_file, roster)
        for a, b in combinations(sorted(roster), 2)
    ]


def _tie(
    a: str,
    b: str,
    sides: tuple[list[Statement], list[Statement]],
    source_file: str,
    roster: Sequence[str],
) -> BackgroundTie:
    texts = [[statement.text for statement in side] for side in sides]
    labels: set[str] = set()
    for side in filter(None, texts):
        labels |= {label for text in side for label in cues(text, roster)} or {NO_CUE}
    is_tied = bool(labels & STRONG_LABELS)
    is_slight = "not_talked" in labels or any(
        _BARELY_KNOWN.search(_without_names(text, roster)) for side in texts for text in side
    )
    notes = []
    if not is_tied and labels - {NO_CUE}:
        notes.append("only weak or ambiguous contact cues found")
    if NO_CUE in labels:
        notes.append("one side names the other without a relation cue")
    if is_tied and is_slight:
        notes.append("strong evidence is qualified by limited contact")
    return BackgroundTie(
        node_a=a,
        node_b=b,
        tie_background=int(is_tied),
        needs_review=int(bool(notes)),
        relation_types=";".join(sorted(labels)),
        evidence_a=" || ".join(texts[0]),
        evidence_b=" || ".join(texts[1]),
        review_notes="; ".join(notes),
        source_file=source_file,
        extraction_method=EXTRACTION_METHOD,
    )


def _is_asserted(text: str, cue: re.Match[str], label: str) -> bool:
    """Whether a cue is stated as a fact, and a strong one as a fact about the owner."""
    before = text[max(cue.start() - 80, 0) : cue.start()]
    if _DOUBT.search(before):
        return False
    if label not in STRONG_LABELS or "you" in cue.group():
        return True
    if _POSSESSOR.search(before):
        return False
    subjects = _SUBJECTS.search(before)
    if subjects is None or subjects["owner"]:
        return True
    return not (subjects["more"] or "@" in cue.group() or _OBJECT.match(text, cue.end()))


def _without_names(text: str, roster: Sequence[str]) -> str:
    """Lower-case text in which "@" stands for each name, so that Glenn Close is not "close"."""
    known_names = re.compile(_name_finder(tuple(roster))[0].pattern, re.IGNORECASE)
    text = known_names.sub("@", tidy(text).replace("@", " at "))
    pieces: list[str] = []
    end = 0
    for word in _WORD.finditer(text):
        gap, spelling = text[end : word.start()], word.group()
        following = _WORD.match(text, word.end() + 1)
        opens_sentence = word.start() == 0 or gap.strip().endswith((".", "!", "?"))
        is_in_run = (gap in (" ", "-") and pieces[-1:] == ["@"]) or (
            following is not None and following.group().istitle()
        )
        # Alone, a capitalised word may be a cue, as in "You are Friends".
        is_name = (
            spelling.istitle()
            and spelling not in ("You", "Your")
            and (is_in_run or not (opens_sentence or _is_cue_word(spelling)))
        )
        pieces += [gap, "@" if is_name else spelling]
        end = word.end()
    return _NAME_RUN.sub("@", ("".join(pieces) + text[end:]).casefold())


def _is_cue_word(word: str) -> bool:
    return any(pattern.search(f"your {word.casefold()}") for pattern in _CUES.values())


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u2019", "'").split())


@lru_cache(maxsize=32)
def _name_finder(roster: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    by_folded = {fold(name): name for name in roster if name.strip()}
    return name_pattern(by_folded), by_folded


def name_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the names, whole and as spelt."""
    # Longest first, so that "Mary Ann Lee" uses up the "Ann Lee" inside it.
    options = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(f"{_NAME_START}(?:{options}){_NAME_END}")
