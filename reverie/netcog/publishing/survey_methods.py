"""What the methods section says of the waves. Each sentence depends on their records."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from netcog.core import registry
from netcog.memory.retrievers import is_unlimited, name_in
from netcog.publishing.tidy import Taken
from netcog.publishing.wording import counted, length, listed
from netcog.survey.options import WaveOptions
from netcog_analysis.base.vocabulary import ALL_INSTRUMENT_LABELS, TRAIT_INVENTORY, TRAIT_ITEMS
from netcog_analysis.data.provenance import Provenance

_FORMS = {
    "recall": "by recall (the respondent listed each person's contacts, from the memories that "
    "name that person)",
    "checklist": "by a checklist (yes, no or unsure for each name)",
    "pairwise": "pair by pair (the answer was the probability of yes against no)",
}


@dataclass
class Waves:
    """What is kept of each wave as it is read, since the waves themselves are too large."""

    records: list[Provenance] = field(default_factory=list)
    n_answers: int = 0
    n_failed: int = 0
    samples: list[tuple[int, int, int]] = field(default_factory=list)
    """For each sampled wave: its respondents, the town's size, and the people for each."""
    has_full_ties: bool = False

    def note(self, taken: Taken) -> None:
        wave = taken.seen.wave
        self.records.append(taken.seen.provenance)
        self.n_answers += len(wave.answers)
        self.n_failed += sum(one.is_missing for one in wave.answers)
        has_ties = any(one.target_j for one in wave.answers)
        self.has_full_ties |= has_ties and not wave.sample
        if wave.sample and not _is_inventory(taken.seen.provenance):
            self.samples.append((len(wave.sample.draws), len(wave.roster), wave.sample.n_people))

    @property
    def of_the_town(self) -> list[Provenance]:
        return [one for one in self.records if not _is_inventory(one)]

    @property
    def asks_ties(self) -> bool:
        return any(one["form"] == "tie" for one in self._instruments)

    @property
    def _instruments(self) -> list[dict[str, Any]]:
        return [each for one in self.of_the_town for each in one.record["instruments"]]

    def sentences(self) -> Iterator[str]:
        if self.of_the_town:
            yield from self._what_was_asked()
            yield from self._how_it_was_asked()
        if asked := [one for one in self.records if "personas" in one.record]:
            yield (
                f"An inventory of five traits, in ten statements, was answered by "
                f"{listed(one.mind for one in asked)} in {counted(len(asked), 'wave')}, at step "
                f"{listed(sorted(one.record['step'] for one in asked))}."
            )
        yield from dict.fromkeys(
            f"{one.mind} {'passed' if one.reading.passed else 'failed'} a reading check of planted "
            f"questions ({one.reading})."
            for one in self.records
            if one.reading
        )
        yield "No survey was taken." * (not self.records)

    def _what_was_asked(self) -> Iterator[str]:
        waves, asked = self.of_the_town, self._instruments
        names = (x["name"].partition(":")[0] for x in asked)
        titles = (
            f"{name} ({ALL_INSTRUMENT_LABELS[name].lower()})"
            if name in ALL_INSTRUMENT_LABELS
            else name
            for name in names
            if name != TRAIT_INVENTORY
        )
        yield (
            f"We took {counted(len(waves), 'survey wave')}, on copies of the town so that asking "
            f"changed nothing. We asked {listed(titles)}."
        )
        yield from dict.fromkeys(
            f'The instrument {x["name"]} read: "{x["question"]}"' for x in asked if x["question"]
        )
        yield from dict.fromkeys(
            f'Respondents were asked whether they had heard: "{x["text"]}"'
            + " That was never planted." * (not x["story"])
            for one in waves
            for x in one.record.get("statements", ())
        )
        if windows := [one.window_steps for one in waves if one.window_steps]:
            yield f"Recent talk meant the last {listed(map(length, windows), 'or')}."
        if controls := [one.control for one in waves if one.control]:
            yield f"Some waves were controls: {listed(controls)}."
        if self.samples:
            asked_of, size, people = (
                listed(each, "or") for each in zip(*self.samples, strict=True)
            )
            yield (
                f"In {counted(len(self.samples), 'wave')}, a stratified sample of {asked_of} of "
                f"the {size} agents answered, each about a stratified sample of about {people} "
                "others and any targets. Their scores are weighted to the whole town."
            )

    def _how_it_was_asked(self) -> Iterator[str]:
        waves = [one for one in self.of_the_town if not one.control_of and one.options]
        if self.asks_ties:
            forms = listed((_FORMS[one.tie_form] for one in waves if one.tie_form), "or")
            yield f"Ties were asked as a cognitive social structure @krackhardt1987, {forms}."
        names_by_way, usual = defaultdict(list), asdict(WaveOptions())
        for one in waves:
            switched = [
                f"{key} = {str(value).lower()}"
                for key, value in one.options.items()
                if isinstance(value, bool) and value != usual[key]
            ]
            way = _memories_in(one) + f", with {listed(switched)}" * bool(switched)
            names_by_way[way].append(one.record["wave_id"])
        for way, names in names_by_way.items():
            yield (
                f"In {listed(names)}, a prompt {way}."
                if len(names_by_way) > 1
                else f"A prompt {way}."
            )


def _is_inventory(wave: Provenance) -> bool:
    return all(one["name"] in TRAIT_ITEMS for one in wave.record["instruments"])


def _memories_in(wave: Provenance) -> str:
    options, retriever = wave.options, wave.record.get("retriever", "standard")
    if not options["memories"]:
        return "had no memories"
    if registry.lookup("retriever", name_in(retriever)) and is_unlimited(retriever):
        return f"had all the memories that the retriever {retriever} gave and the context allowed"
    about = "a pair" if wave.tie_form == "pairwise" else "a person"
    most = options[f"memories_per_{about.removeprefix('a ')}"]
    return (
        f"had up to {most} memories about {about}, or {options['memories_for_overview']} about "
        f"the town, chosen by the retriever {retriever}"
    )
