"""What an English statement says of its owner's tie to the people it names, by keyword rules."""

import re
from collections.abc import Sequence
from functools import lru_cache

from netcog.town.text.name_index import name_index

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


def cues(statement_text: str, roster: Sequence[str] = ()) -> frozenset[str]:
    """The labels for what a statement says of its owner's tie to the people it names.

    Capitalised words are taken for names. Give the roster to catch names in any case or script.
    """
    return _cues_in(_without_names(statement_text, roster))


@lru_cache(maxsize=4096)
def _cues_in(text: str) -> frozenset[str]:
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


def is_slight(statement_text: str, roster: Sequence[str]) -> bool:
    """Whether a statement says that there has been little contact."""
    text = _without_names(statement_text, roster)
    return bool(_NOT_TALKED.search(text) or _BARELY_KNOWN.search(text))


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
    text = name_index(roster).replace(text.replace("@", " at "), lambda _: "@")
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


@lru_cache(maxsize=4096)
def _is_cue_word(word: str) -> bool:
    return any(pattern.search(f"your {word.casefold()}") for pattern in _CUES.values())
