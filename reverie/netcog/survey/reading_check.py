"""Planted tie questions that show whether a model can do the task at all.

Two invented respondents remember a morning in an invented town. Each is asked whom ten people have
talked with, in the prompt of `micro_tie_interaction`. The memories say all that there is to say, so
a wrong answer is the model's or the form's, and never the town's.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import combinations, islice, product
from statistics import StatisticsError, correlation, mean
from typing import Any, NamedTuple

from netcog.core.chance import Key
from netcog.core.clock import STEPS_PER_HOUR, STEPS_PER_MINUTE, Clock
from netcog.core.errors import NoAnswerError
from netcog.memory.records import Claim, Memory, Origin
from netcog.minds import survey_questions as asked
from netcog.minds.interface import Mind
from netcog.minds.replies import checked_reply
from netcog.store.runfile import RunFile
from netcog.survey.instruments import INTERACTION
from netcog.survey.plan import WavePlan, saved_plans
from netcog.survey.wording import Wording
from netcog.town.text.invented_names import invented_names
from netcog.town.town import Persona
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.data.reading_check import ReadingResult

PURPOSE = "reading_check"
"""Names these questions in the ledger."""

_START, _STEP = datetime(2023, 2, 13, 8), 5 * STEPS_PER_HOUR
_N_RESPONDENTS, _N_PEOPLE = 2, 11
_STEPS_APART = 15 * STEPS_PER_MINUTE
# Each memory has its origin, its words, and who talked with whom by those words. Person 0 is the
# respondent. People 8 to 10 talk with nobody, though they are seen, known or spoken of.
_MORNING: tuple[tuple[Origin, str, tuple[tuple[int, int], ...]], ...] = (
    ("history", "{8} is your cousin, and lives across the river", ()),
    ("saw", "{1} is stacking crates at the boatyard", ()),
    ("saw", "{1} is talking with {2} at the boatyard", ((1, 2),)),
    ("saw", "{9} is reading a newspaper at the ferry stop", ()),
    ("talk", "{0} talked with {3} at the ferry stop: they discussed the fog", ((0, 3),)),
    ("saw", "{4} is buying bread at the bakery", ()),
    ("saw", "{5} is talking with {4} at the bakery", ((4, 5),)),
    ("saw", "{10} is sweeping the step at the bakery", ()),
    ("saw", "{2} is talking with {6} at the post office", ((2, 6),)),
    ("told", '{7} told {0}: "I had a long chat with {5} an hour ago."', ((0, 7), (5, 7))),
    ("talk", "{0} talked with {7} at the post office: they swapped news", ((0, 7),)),
    ("saw", "{6} is posting a parcel at the post office", ()),
    ("saw", "{3} is talking with {1} at the tea room", ((1, 3),)),
    ("saw", "{9} is having lunch at the tea room", ()),
    ("saw", "{4} is talking with {2} at the tea room", ((2, 4),)),
    ("saw", "{10} is passing by outside", ()),
)

Question = asked.SurveyQuestion[Any]


class _Morning(NamedTuple):
    people: list[str]
    """The respondent first."""
    memories: list[Memory]
    talked: set[Pair]

    def balanced_pairs(self) -> list[Pair]:
        """Five pairs of other people who talked, and five who did not."""
        pairs = [pair_of(*pair) for pair in combinations(self.people[1:], 2)]
        pairs.sort(key=lambda pair: _key("", "pairs").unit(str(pair)))
        tied = [pair for pair in pairs if pair in self.talked]
        untied = [pair for pair in pairs if pair not in self.talked]
        return [*tied[: _N_PEOPLE // 2], *untied[: _N_PEOPLE // 2]]


class ReadingCheck:
    def __init__(self, plan: WavePlan) -> None:
        self._plan, self._form = plan, plan.options.tie_form
        self._wording = Wording(
            replace(plan, options=replace(plan.options, memories=True)), _START, _STEP
        )
        self._mornings = planted_mornings()

    def questions(self) -> list[Question]:
        """Return the questions. Their keys omit the wave, so a run pays for them only once."""
        return [
            self._question(morning, about)
            for morning in self._mornings
            for about in self._subjects(morning)
        ]

    def put_to(self, mind: Mind) -> ReadingResult:
        """Run the check by itself. A wave asks these questions along with its others."""
        replies: dict[Key, Any] = {}
        for question, future in [(one, mind.ask(one)) for one in self.questions()]:
            try:
                replies[question.key] = checked_reply(question, future)
            except NoAnswerError:
                replies[question.key] = None
        return self.result(replies)

    def result(self, replies: Mapping[Key, Any | None]) -> ReadingResult:
        """Score the replies, in which None marks a question that failed."""
        talked = {pair for morning in self._mornings for pair in morning.talked}
        items = [
            [(float(said or 0), pair in talked) for pair, said in _beliefs(question, reply)]
            for question in self.questions()
            if (reply := replies[question.key]) is not None
        ]
        n_right = sum(all((said > 0.5) == true for said, true in item) for item in items)
        pairs = [pair for item in items for pair in item]
        auc = _auc(pairs) if self._form == "pairwise" else None
        n_failed = len(replies) - len(items)
        return ReadingResult(self._form, len(replies), n_right, n_failed, _mcc(pairs), auc)

    def _subjects(self, morning: _Morning) -> list[tuple[str, ...]]:
        if self._form == "pairwise":
            return [*morning.balanced_pairs()]
        return [(name,) for name in morning.people[1:]]

    def _question(self, morning: _Morning, about: tuple[str, ...]) -> Question:
        """Build a question. As in a wave, recall shows only memories that name the person."""
        me, is_recall = morning.people[0], self._form == "recall"
        persona = Persona(me, None, "", "", "", "", "", "")
        key = _key(me, ":".join((PURPOSE, *about)))
        memories = tuple(one for one in morning.memories if not is_recall or about[0] in one.text)
        people = _key(me, "people").shuffled(morning.people, "")
        names = about if len(about) == 2 else tuple(one for one in people if one not in about)
        slots = {
            **dict(zip(("person", "other"), about, strict=False)),
            **{"names": names, "roster": [], "background": []},
            **{"question": "", "points": INTERACTION.points, "town_size": None},
        }
        file = INTERACTION.file_for(self._form, is_paraphrase=self._plan.options.paraphrase)
        fields: dict[str, Any] = {
            **{"key": key, "now": Clock(_START).time_at(_STEP), "persona": persona},
            **{"memories": memories, "instrument": PURPOSE, "names": names},
            "prompt": self._wording.prompt(file, persona, memories, slots),
        }
        if len(about) == 2:
            return asked.PairQuestion(**fields, is_by_probability=True)
        return asked.TieQuestion(**fields, person=about[0], is_recall=is_recall, menu=people)


def check_for(plan: WavePlan) -> ReadingCheck | None:
    """Return a plan's reading check, if it wants one and asks a language model about ties."""
    is_wanted = plan.options.reading_check and plan.mind.model and plan.asks_ties
    return ReadingCheck(plan) if is_wanted else None


def is_on_record(file: RunFile, plan: WavePlan) -> bool:
    """Whether a finished wave of this run put the same check to the same model."""

    def asking(one: WavePlan) -> tuple[object, ...]:
        return one.mind, one.options.tie_form, one.options.paraphrase, one.options.times

    if check_for(plan) is None:
        return False
    finished = (one for one, digest in saved_plans(file).values() if digest)
    return any(asking(one) == asking(plan) and check_for(one) for one in finished)


def _key(respondent: str, purpose: str) -> Key:
    return Key(0, PURPOSE, respondent, purpose, 0)


def planted_mornings() -> list[_Morning]:
    names = (" ".join(parts) for parts in invented_names(0))
    return [_morning(list(islice(names, _N_PEOPLE))) for _ in range(_N_RESPONDENTS)]


def _morning(people: list[str]) -> _Morning:
    memories, talked = [], set[Pair]()
    for number, (origin, text, places) in enumerate(_MORNING, start=1):
        step, pairs = number * _STEPS_APART, [pair_of(people[a], people[b]) for a, b in places]
        claims = tuple(Claim(f"{number}{pair}", "talked", pair, "", step) for pair in pairs)
        memories.append(Memory(number, step, origin, text.format(*people), ("", "", ""), 0, claims))
        talked.update(pairs)
    return _Morning(people, memories, talked)


def _beliefs(question: Question, reply: Any) -> Iterator[tuple[Pair, float | bool | None]]:
    if isinstance(question, asked.TieQuestion):
        yield from ((pair_of(question.person, name), said) for name, said in reply.items())
    else:
        yield pair_of(*question.names), reply


def _mcc(pairs: list[tuple[float, bool]]) -> float | None:
    try:
        return correlation([float(said > 0.5) for said, _ in pairs], [float(t) for _, t in pairs])
    except StatisticsError:
        return None


def _auc(pairs: list[tuple[float, bool]]) -> float | None:
    tied, untied = ([said for said, true in pairs if true == kind] for kind in (True, False))
    wins = [(one > other) + (one == other) / 2 for one, other in product(tied, untied)]
    return mean(wins) if wins else None
