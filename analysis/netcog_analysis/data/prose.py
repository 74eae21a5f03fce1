"""Sentences about a run's minds, acts and times, for tables, reports and figures alike."""

from collections.abc import Iterable, Sequence

from netcog_analysis.base.formats import SECONDS_PER_STEP
from netcog_analysis.base.vocabulary import KNOWN_ANSWER_MINDS, RULES, parts_of_mind
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.provenance import Provenance
from netcog_analysis.data.shocks import Shock
from netcog_analysis.data.spread_rows import REMOVE, Act

NO_REAL_WORDS = (
    "Some agents are modelled on documents. All that they say is simulated: no real person's "
    "words are shown."
)
_ACTS = {
    "tell": "the news '{}' was planted",
    "gather": "the gathering '{}' was called",
    "announce": "the {} was announced",
    "remove": "{} was removed from the town",
    "close": "{} was closed",
    "reopen": "{} was reopened",
}


def duration(steps: int) -> str:
    """Format steps as a short duration, such as "1 h 40 min"."""
    return " ".join(f"{n} {unit}" for n, unit in _time_in(steps, ("h", "min", "s")))


def spoken_duration(steps: int) -> str:
    """Format steps as a duration in words, such as "1 hour and 40 minutes"."""
    parts = _time_in(steps, ("hour", "minute", "second"))
    return " and ".join(f"{n} {unit}{'s' * (n != 1)}" for n, unit in parts)


def _time_in(steps: int, units: tuple[str, str, str]) -> list[tuple[int, str]]:
    hours, seconds = divmod(steps * SECONDS_PER_STEP, 3600)
    return [(n, unit) for n, unit in zip((hours, *divmod(seconds, 60)), units, strict=True) if n]


def shock_history(shocks: Iterable[Shock]) -> list[str]:
    """A sentence for each isolation, release and removal. An isolation ends any before it."""
    sentences = []
    replaced = ""
    for shock in shocks:
        if shock.is_removal:
            sentences.append(f"At step {shock.step}, {_ACTS[REMOVE].format(shock.target)}.")
            continue
        sentences.append(f"At step {shock.step}, {shock.target} was isolated{replaced}.")
        replaced = "" if shock.is_released else f" in place of {shock.target}"
        if shock.is_released:
            sentences.append(f"At step {shock.ended}, {shock.target} was released.")
    return sentences


def act_history(acts: Iterable[Act]) -> list[str]:
    """Return a sentence for each act."""
    return [
        f"At step {act.step}, {_ACTS.get(act.act, '{}').format(_target_of(act))}." for act in acts
    ]


def _target_of(act: Act) -> str:
    """Return an act's target in words. Room addresses become "Hobbs Cafe (cafe, kitchen)"."""
    rooms = [address.split(":") for address in act.target.split("; ")]
    if act.act not in ("close", "reopen") or any(len(parts) != 3 for parts in rooms):
        return act.target
    return f"{rooms[0][1]} ({', '.join(room for _, _, room in rooms)})"


def minds_statement(folders: Iterable[SurveyFolder], *, with_controls: bool = True) -> str:
    """Say which minds answered and which ran the towns. Empty if that is not recorded."""
    folders = list(folders)
    records = [
        folder.provenance[wave]
        for folder in folders
        for wave in (folder.wave_ids if with_controls else [one.id for one in folder.main_waves])
    ]
    lived = (one.spread_heading.town_mind for one in folders if one.spread_heading)
    return minds_of(records, lived)


def minds_of(records: Sequence[Provenance], also_lived: Iterable[str] = ()) -> str:
    answered = sorted({one.mind for one in records if one.mind})
    lived = sorted({one.town_mind for one in records if one.town_mind}.union(also_lived))
    sentences = []
    if answered and answered == lived:
        sentences.append(f"Mind: {', '.join(answered)}.")
    else:
        roles = {"answered": answered, "lived the run": lived}
        sentences += [f"Mind that {role}: {', '.join(who)}." for role, who in roles.items() if who]
    if answered and any(one.mind is None for one in records):
        sentences.append("Some waves do not record their mind.")
    parts = [parts_of_mind(name) for minds in answered + lived for name in minds.split(", then ")]
    for plugin, base in dict.fromkeys((one, base) for plugins, base in parts for one in plugins):
        sentences.append(f"The mind {plugin} is a plug-in, which leaves the rest to {base}.")
    if any(base == RULES for _, base in parts):
        sentences.append(
            "The rules mind is an agent-based model and shows nothing about language models."
        )
    if stand_ins := [name for name in KNOWN_ANSWER_MINDS if name in answered]:
        sentences.append(
            f"The known-answer minds ({', '.join(stand_ins)}) are stand-ins that were given the "
            "truth or answer blindly. They are not language models."
        )
    if any(one.is_from_documents for one in records):
        sentences.append(NO_REAL_WORDS)
    return " ".join(sentences)
