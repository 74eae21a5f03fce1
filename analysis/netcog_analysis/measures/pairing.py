"""Choosing among several waves of one step, by what they asked and how they were taken."""

from collections.abc import Iterable, Sequence
from itertools import product

from netcog_analysis.base.vocabulary import ALL_INSTRUMENT_LABELS, INSTRUMENT_LABELS, RECENT_TIE
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave

WavePair = tuple[Wave, Wave]


def waves_at(folder: SurveyFolder, step: int) -> list[Wave]:
    return [wave for wave in folder.main_waves if wave.step == step]


def asked_by_all(waves: Sequence[Wave], among: Iterable[str] = ALL_INSTRUMENT_LABELS) -> list[str]:
    return [name for name in among if all(wave.answers_to(name) for wave in waves)]


def prominence(folder: SurveyFolder, wave: Wave) -> tuple[int, ...]:
    """Return a sort key for a step's main wave: fullest, by the town's mind, plainly named."""
    record = folder.provenance[wave.id]
    return (
        len(asked_by_all([wave], INSTRUMENT_LABELS)),
        record.mind == record.town_mind,
        not (wave.sample and folder.shock and folder.shock.target not in wave.sample.covered),
        len({name for question in wave.question_types for name in wave.answers_to(question)}),
        # A variant is named after its wave, as in pre-small. The reference study's waves, which
        # have no record, keep its own order by file name.
        -len(wave.id) if record.record else 0,
    )


def main_wave(folder: SurveyFolder, step: int) -> Wave:
    return max(waves_at(folder, step), key=lambda wave: prominence(folder, wave))


def fullest_pair(folder: SurveyFolder, before: int, after: int) -> WavePair:
    """The waves of two steps that share most of the eight instruments, and then are most alike."""

    def merit(pair: WavePair) -> tuple[object, ...]:
        return (
            len(asked_by_all(pair, INSTRUMENT_LABELS)),
            bool(asked_by_all(pair)),
            _likeness(folder, pair),
            [prominence(folder, wave) for wave in pair],
        )

    return max(_pairs(folder, before, after), key=merit)


def pair_that_asked(folder: SurveyFolder, question: str, usual: WavePair) -> WavePair:
    """Return the most alike waves at `usual`'s steps that both asked `question`, else `usual`."""

    def merit(pair: WavePair) -> tuple[object, ...]:
        windows = {folder.provenance[wave.id].window_steps for wave in pair}
        return (
            _likeness(folder, pair),
            question != RECENT_TIE or len(windows) == 1,
            _likeness(folder, (pair[1], usual[1])),
            pair == usual,
            [prominence(folder, wave) for wave in pair],
        )

    pairs = _pairs(folder, usual[0].step, usual[1].step)
    return max((one for one in pairs if asked_by_all(one, [question])), key=merit, default=usual)


def counterpart(wave: Wave, home: SurveyFolder, other: SurveyFolder) -> Wave | None:
    """The wave of another run, at the same step, that was taken most like this one."""

    def merit(candidate: Wave) -> tuple[object, ...]:
        ours, theirs = home.provenance[wave.id], other.provenance[candidate.id]
        return (
            len(asked_by_all([wave, candidate], INSTRUMENT_LABELS)),
            ours.mind == theirs.mind,
            -len(ours.options_unlike(theirs)),
            candidate.id == wave.id,
        )

    return max(waves_at(other, wave.step), key=merit, default=None)


def _pairs(folder: SurveyFolder, before: int, after: int) -> Iterable[WavePair]:
    """Pair two steps' waves. Among equals, `max` picks the last before and the first after."""
    return product(reversed(waves_at(folder, before)), waves_at(folder, after))


def _likeness(folder: SurveyFolder, pair: WavePair) -> tuple[int, ...]:
    one, other = (folder.provenance[wave.id] for wave in pair)
    before, after = (wave.sample for wave in pair)
    drawn_alike = (before is None) == (after is None), before == after
    return one.mind == other.mind, -len(one.options_unlike(other)), *drawn_alike
