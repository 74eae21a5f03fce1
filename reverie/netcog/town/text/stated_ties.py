"""Which ties a piece of English states: that two people have talked, or that they have a bond.

Names and pronouns become one mark for each person, and each clause that is no question, wish or
denial is matched against a few sentence shapes. Two names together are never enough.
`benchmarks/told.py` measures the error.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from netcog.town.text.name_index import name_index
from netcog.town.text.tie_cues import KIN
from netcog_analysis.base.vocabulary import BOND, TALK

Tie = tuple[str, tuple[str, str]]

_FIRST_MARK = 0xE000  # Private-use characters, which ordinary text does not have.
_ONE = "[\ue000-\uf8ff]"
_SOME = rf"{_ONE}(?:(?:,|,? and(?: then)?(?: with)?) {_ONE}(?!'s))*"
_BOTH = rf"{_ONE}(?:, {_ONE})*,? and {_ONE}"
_LONGEST_TEXT = 2000


def _gap(most: int) -> str:
    """Up to `most` words that name nobody."""
    return rf"(?: [a-z0-9'-]+){{0,{most}}}?"


_ROLE = (
    rf"(?:{KIN}|(?:boy|girl)?friends?|(?:house|room|flat|dorm|class|school|work|team)?[- ]?mates?"
    r"|pals?|budd(?:y|ies)|neighbou?rs?|colleagues?|co-?workers?|boss|employees?|partners?"
    r"|customers?|clients?|regulars?|students?|pupils?|professors?|teachers?|tutors?|mentors?"
    r"|advis[eo]rs?|supervisors?|landlord|landlady|tenants?|lodgers?|rivals?|enem(?:y|ies)"
    r"|nemesis|crush|sweethearts?|confidante?s?|coach|editor|assistant|apprentice|deputy|manager"
    r"|trainer|doctor|patient|patron|collaborators?|companions?|bandmates?)"
)
_TOGETHER = (
    r"(?:close|inseparable|tight|married|engaged|dating|an item|a couple|going out|thick as thieves"
    r"|go (?:way )?back|feuding|friendship|rivalry|get (?:along|on)|on \w+ terms|belong to the same"
    r"|know(?:n)? each other|(?:live|work|room) together"
    r"|lives? (?:in the same|next door)|share (?:an?|the) (?:\w+ )?(?:house|flat|room|dorm|office"
    r"|apartment|studio|class|seminar|kitchen)|(?:talk|chat|speak) (?:most|every|all the|often))"
)
_TOWARD = (
    r"(?:known|clos(?:e|est) (?:to|with)|friend(?:s|ly|ship) with|stud(?:y|ying) under"
    r"|married to|engaged to|dating|crush on"
    r"|in love with|sweet on|(?:live|lives|living|work|works|room|rooms) (?:with|for)"
    r"|shar(?:e|es|ing) (?:an?|the) \w+ with|next door to|(?:across|down) the \w+ from"
    r"|teach(?:es)?(?: both)?|supervis(?:es?|ing)|mentors?|feud(?:ing)? with|(?:a )?regular at"
    r"|(?:can ?not|can't) stand)"
)
_PAST = (
    r"(?:[a-z]+[a-df-z]ed|agreed|had|went|took|sat|spent|spoke|spoken|met|came|got|caught|ate|drank"
    r"|ran|made|did|hung|sang|swam|wrote|left|lost|won|told|said|gave|lent|read|taught|bought"
    r"|brought|rang|beat|shook|split|put|drew|drawn|built|drove|rode|sent|sold|paid|led|threw"
    r"|(?:was|were|been)(?: \w+){0,4}? \w+ing)"
)
# Verbs for what one person does to another without any interaction.
_ONE_SIDED = (
    r"(?:noticed|spotted|watched|observed|glimpsed|overheard|passed|missed|liked|loved|admired"
    r"|envied|hated|wanted|needed|remembered|recogni[sz]ed|mentioned|avoided|followed|ignored"
    r"|considered|imagined|expected|suspected|reminded|compared|used|left|lost|had|said|read|got"
    r"|made|did|put|married|described|supervised|waited|looked|lived|seemed|supposed|reali[sz]ed"
    r"|(?:was|were|been)(?: \w+){0,4}? (?:thinking|watching|looking|waiting|reading|sitting"
    r"|standing|telling you|meaning|feuding|dating|seeing|avoiding|wondering|saying))"
)
_DID = rf"(?!{_ONE_SIDED}\b){_PAST}"
_ADDRESSED = (
    rf"(?:{_DID}|tells|informs|caught|read|(?:ran|bumped) into"
    rf"|(?:{_DID}|said|mentioned|read|put){_gap(4)} (?<!next )(?<!close )(?:to|off|out of)"
    rf"|(?:heard|learn(?:ed|t)|had it|got it){_gap(4)} from)"
)
_CONVERSING = (
    r"(?:talking|chatting|arguing|laughing|whispering|debating|discussing|gossiping|catching up"
    r"|in (?:\w+ )?conversation|on the phone|apologi[sz]ing|explaining|dancing|playing"
    r"|having (?:a|an|it|lunch|coffee|tea|dinner|breakfast)|together)"
)
_OCCASION = r"(?:conversation|chat|talk|word|meeting|lunch|dinner|coffee|walk)"
_NOT_COMPANY = r"(?<!love )(?<!angry )(?<!cross )(?<!friends )(?<!live )(?<!living )(?<!wrong )"

_A, _B, _ALL = rf"(?P<a>{_SOME})", rf"(?P<b>{_SOME})(?!'s)", rf"(?P<all>{_BOTH})"
_ADVERBS = r"(?:'d)?(?: (?:have|has|had|just|even|also|then|once|already|first|only|\w+ly)){0,3}"
_IS = r"(?:'s| is| are| am| was| has been| have been)"
_SHAPES = {
    BOND: [
        rf"{_A}'s{_gap(2)} {_ROLE}(?:,{_gap(2)})? {_B}",
        rf"{_A}{_IS}{_gap(3)} (?P<b>{_ONE})'s{_gap(2)} {_ROLE}\b(?!'s)",
        rf"{_A}, (?:who is )?(?P<b>{_ONE})'s{_gap(2)} {_ROLE}\b(?!'s)",
        rf"{_A}{_IS}{_gap(3)} {_ROLE} (?:of|to|with) {_B}",
        rf"(?P<a>{_ONE})'s {_TOWARD} {_B}",
        rf"{_A}(?: lives|{_IS}) in (?P<b>{_ONE})'s{_gap(1)} (?:dorm|house|class|seminar|building)",
        rf"{_ALL}{_gap(4)} (?:{_ROLE}|{_TOGETHER})\b(?!'s)",
        rf"{_A}{_gap(5)} {_TOWARD} (?P<b>{_SOME})",
        rf"{_A}{_IS} an?{_gap(2)} (?:friend|mate|pal|regular|neighbou?r)(?:$|,)",
    ],
    TALK: [
        rf"{_A}{_ADVERBS} {_ADDRESSED} {_B}",
        rf"{_A} {_PAST}{_gap(5)} (?:to (?:ask|tell|show|inform)|and (?:asked|told)) {_B}",
        rf"{_A}{_gap(3)} {_PAST}{_gap(7)} {_NOT_COMPANY}with(?: both)? {_B}",
        rf"(?:^|\b(?:a|the|that) (?:\w+ )?){_OCCASION} with (?P<a>{_SOME})(?= was|,)",
        rf"{_A}{_gap(6)} {_CONVERSING}{_gap(3)} (?:with|to) {_B}",
        rf"{_A} (?:was |were )?(?:\w+ ){{0,4}}with {_B}(?: \w+)?,? (?:deep )?{_CONVERSING}",
        rf"{_ALL}(?: both| all)?{_ADVERBS} (?!\w+ feuding){_PAST}\b",
        rf"{_ALL}{_gap(6)} {_CONVERSING}",
        rf"{_A}{_ADVERBS} (?:said|says|mentioned|confessed|admitted|swears)\b",
    ],
}
_PATTERNS = {kind: [re.compile(shape) for shape in shapes] for kind, shapes in _SHAPES.items()}

_SENTENCES = re.compile(r"[^.!?]+[.!?]*")
_CLAUSE_BREAK = re.compile(
    r"[;:\u2014\u2013]|,? \b(?:but|so|because|though|although|while)\b|, and "
)
_NEWS_AS_A_QUESTION = re.compile(r"\b(?:did|do|have) \S+ (?:know|hear|heard|see)\b(?! if| whether)")
_HEDGE = re.compile(
    r"n't\b(?! reali[sz]e)|'ll\b|\b(?:almost|nearly|suppose|not"
    r"|never|no longer|nor"
    r"|hardly|barely|doubt|if|whether|unless|would|could"
    r"|should|ought|might|will|shall|going to|gonna|supposed to|due to|wants?|wish|hop(?:e|ing)"
    r"|plan(?:s|ning)?|meaning to|thinking of|need to|love to|like to|let us|let's|imagine|perhaps"
    r"|maybe|wonder(?:ing)?|tomorrow|next week|used to be)\b"
)
_PRONOUN = re.compile(
    rf"{_ONE}|\b(?:the two of (?:them|us|you)|(?:you|those|these) two|i|me|my|mine|you|yours"
    r"|your|we|he|she|him|his|her|they)\b(?:'m|'ve|'re|'d)?"
)
_IS_SAID_OF = re.compile(rf"{_ONE} (?:is|told|asked) $")
_ENDINGS = {"m": " am", "ve": " have", "re": " are", "d": "'d"}
_OBJECT_FOLLOWERS = re.compile(
    r"$|[^\w ]| (?:the|a|an|about|that|to|how|what|why|for|at|in|on|this|last|and|yesterday)\b"
    rf"| (?:i|we|you|he|she|it|{_ONE})"
)


def ties_told(
    text: str,
    roster: Sequence[str],
    *,
    speaker: str | None = None,
    listener: str | None = None,
    subject: str | None = None,
) -> list[Tie]:
    """List the ties stated. `speaker` is "I", `listener` "you", and `subject` "he" or "she"."""
    marked, people = _with_marks(text[:_LONGEST_TEXT], tuple(roster), (speaker, listener, subject))
    if len(people) < 2:
        return []
    marks = {name: chr(_FIRST_MARK + place) for place, name in enumerate(people)}
    me, you, topic = (marks.get(name or "", "") for name in (speaker, listener, subject))
    ties: dict[Tie, None] = {}
    for clause in _asserted_clauses(_without_pronouns(marked, me, you, topic)):
        for kind, ends in _stated_in(clause, me):
            one, other = sorted(people[ord(mark) - _FIRST_MARK] for mark in ends)
            if one != other and {one, other} != {speaker, listener}:
                ties[kind, (one, other)] = None
    return list(ties)


def _with_marks(
    text: str, roster: tuple[str, ...], voices: Sequence[str | None]
) -> tuple[str, list[str]]:
    """Lower-case text with a mark for each name, and whom each mark stands for."""
    people = list(dict.fromkeys(filter(None, voices)))

    def mark(person: str) -> str:
        if person not in people:
            people.append(person)
        return chr(_FIRST_MARK + people.index(person))

    marked = name_index(roster).replace(re.sub(_ONE, " ", text), mark, first_names=True)
    return marked.casefold(), people


def _without_pronouns(text: str, me: str, you: str, topic: str) -> str:
    """Resolve pronouns. "She" is the last third person named, and "we" adds the speaker."""
    absent: list[str] = []

    def resolve(found: re.Match[str]) -> str:
        word, _, ending = found[0].partition("'")
        if re.fullmatch(_ONE, word):
            if word not in (me, you):
                absent[:] = [*(mark for mark in absent if mark != word), word]
            return word
        # In "Ann is his sister" and "Ann told him", the pronoun is not Ann.
        is_predicate = word in ("him", "his", "her") and _IS_SAID_OF.search(text, 0, found.start())
        last = topic or "".join(absent[-2:-1] if is_predicate else absent[-1:])
        is_possessive = word in ("my", "your", "his") or (
            word == "her" and not _OBJECT_FOLLOWERS.match(text, found.end())
        )
        if word in ("i", "me", "my", "mine", "you", "your", "yours"):
            who = [you if word.startswith("you") else me]
        elif word in ("we", "the two of us", "you two", "the two of you"):
            who = [you if "you" in word else me, "".join(absent[-1:])]
        elif word == "they" or "two" in word:
            who = absent[-2:] if len(absent) > 1 else [""]
        else:
            who = [last]
        if not all(who):
            return found[0]
        return " and ".join(who) + "'s" * is_possessive + _ENDINGS.get(ending, "")

    return _PRONOUN.sub(resolve, text)


def _asserted_clauses(text: str) -> Iterator[str]:
    """Yield each clause up to its first hedge, which puts in doubt only what follows it."""
    for sentence in _SENTENCES.findall(text):
        if "?" in sentence and not _NEWS_AS_A_QUESTION.search(sentence):
            continue
        for clause in _CLAUSE_BREAK.split(sentence):
            hedge = _HEDGE.search(clause)
            yield clause[: hedge.start() if hedge else None].strip(' .!?,"')


def _stated_in(clause: str, me: str) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield a clause's ties. In "Ann is a friend", the unnamed other side is the speaker."""
    for kind, patterns in _PATTERNS.items():
        for match in (match for pattern in patterns for match in pattern.finditer(clause)):
            sides = {key: re.findall(_ONE, marks) for key, marks in match.groupdict().items()}
            pairs = [(a, b) for a in sides.get("a", ()) for b in sides.get("b", me)]
            yield from ((kind, ends) for ends in (*pairs, *combinations(sides.get("all", ()), 2)))
