"""Reading a line that a model spoke. To be stored, it must be whole and new."""

import re
from difflib import SequenceMatcher

from netcog.memory.records import citing_ties
from netcog.minds.llm.parsing import BadReplyError
from netcog.minds.town_questions import Speak
from netcog.town.text.relations import fold
from netcog.town.text.stated_ties import ties_told
from netcog_analysis.base.spelling import UNSPACED

_SENTENCE_END = re.compile(r"[.!?\u2026\u3002\uff01\uff1f\u0964\u061f]")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_LONGEST_UNPUNCTUATED = 80
_SHORTEST_REPEAT = 5
"""In words. Two people may well both say "Good morning" or "See you later"."""
_SHARE_REPEATED = 0.8


def checked_line(said: str, question: Speak) -> str:
    """Check a spoken line, and strip the speaker's name that models copy from transcripts."""
    line = said.removeprefix(f"{question.persona.name}: ")
    if _breaks_off(line):
        raise BadReplyError("the line breaks off, so finish its last sentence")
    if any(_repeats(line, earlier.text) for earlier in question.lines):
        raise BadReplyError("that has been said already, so say something new or say goodbye")
    return line


def ties_told_from(line: str, question: Speak) -> list[int]:
    """Return the ids of memories whose tie the line states, since small models cite at random."""
    me, partner = question.persona.name, question.partner
    claims = (claim for memory in question.memories for claim in memory.claims)
    people = sorted({me, *question.company, *(name for claim in claims for name in claim.people)})
    return citing_ties(question.memories, ties_told(line, people, speaker=me, listener=partner))


def _breaks_off(line: str) -> bool:
    """Whether a line stops mid-sentence. A short line with no punctuation is just casual."""
    if line[-1] in ",;:-(":
        return True
    is_casual = len(line) <= _LONGEST_UNPUNCTUATED and not _SENTENCE_END.search(line)
    return line[-1].islower() and not is_casual


def _repeats(line: str, earlier: str) -> bool:
    words, before = (_WORD.findall(fold(text)) for text in (line, earlier))
    runs = SequenceMatcher(None, words, before, autojunk=False).get_matching_blocks()
    shared = sum(run.size for run in runs)
    return shared >= max(_SHORTEST_REPEAT, _SHARE_REPEATED * len(words))
