"""The five traits, as far as a persona's `innate` words state them."""

import re

from netcog.town.town import Persona

# For each trait, the words for having it and the words for lacking it.
_WORDS = {
    "extraverted": (
        "outgoing talkative sociable lively boisterous outspoken energetic bold loud extraverted "
        "extroverted gregarious enthusiastic",
        "reserved quiet private retiring shy introverted withdrawn solitary",
    ),
    "open": (
        "curious imaginative adventurous inventive inquisitive creative dreamy whimsical artistic "
        "open-minded",
        "conventional practical habitual traditional conservative",
    ),
    "conscientious": (
        "punctual careful orderly diligent methodical organized organised disciplined dutiful "
        "dependable precise exact rigorous conscientious reliable",
        "easygoing easy-going untidy impulsive casual careless lazy spontaneous",
    ),
    "agreeable": (
        "kind patient trusting generous kindly genial gentle considerate courteous warm-hearted "
        "warm welcoming tactful friendly agreeable hospitable",
        "blunt stubborn sceptical skeptical competitive argumentative gruff rude impatient "
        "opinionated",
    ),
    "anxious": (
        "anxious touchy restless worrying worry thin-skinned nervous insecure",
        "calm steady relaxed unflappable serene unhurried",
    ),
}
_DENIAL = re.compile(r"\b(?:not|never|no|hardly)\b")


def written_traits(persona: Persona) -> dict[str, int]:
    """1 for a trait that the persona has, -1 for one that it lacks, and 0 where it does not say."""
    phrases = re.split(r"[,;.]| and | but ", persona.innate.casefold())
    words = {
        word for one in phrases if not _DENIAL.search(one) for word in re.findall(r"[\w-]+", one)
    }
    counts = {
        trait: len(words.intersection(having.split())) - len(words.intersection(lacking.split()))
        for trait, (having, lacking) in _WORDS.items()
    }
    return {trait: (count > 0) - (count < 0) for trait, count in counts.items()}
