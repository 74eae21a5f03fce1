"""The interview: five questions in each of the five kinds of Park et al. 2023, in our own words."""

from netcog.memory.records import KIND_OF_ORIGIN, Origin

WITHHELD: dict[str, frozenset[Origin]] = {
    "full": frozenset(),
    "no_reflection": frozenset({"reflection"}),
    "no_reflection_or_plans": frozenset({"reflection", "plan"}),
    "no_memories": frozenset(KIND_OF_ORIGIN),
}
"""For each condition, the memories that cannot be retrieved. The biography is always shown."""

# {often} and {lately} are people whom the agent has talked with, and {nobody} does not exist.
QUESTIONS = {
    "self_knowledge": (
        "How would you describe yourself to someone who has just moved here?",
        "What takes up most of your time?",
        "Which places in town do you go to most, and why?",
        "What matters most to you at the moment?",
        "What would your neighbours say you are like?",
    ),
    "memory": (
        "What can you tell me about {often}?",
        "What did you and {lately} last talk about?",
        "What can you tell me about {nobody}?",
        "What is the latest news that you have heard?",
        "Whom have you seen talking together lately?",
    ),
    "plans": (
        "What had you meant to get done today?",
        "Where do you expect to be two hours from now?",
        "How do you mean to spend the evening?",
        "What did you plan for the first part of today?",
        "If I wanted to find you around lunchtime, where should I look?",
    ),
    "reactions": (
        "You find that you have lost the key to your home. What do you do?",
        "{often} comes up to you in tears. What do you do?",
        "The lights go out where you are. What do you do?",
        "A stranger asks you to lend them a week's money. What do you say?",
        "You hear someone speak unkindly of {lately}. What do you do?",
    ),
    "reflections": (
        "What have you come to understand about {often}?",
        "Whom in town would you trust with a secret, and why?",
        "Which two people here ought to know each other better, and why?",
        "What has the last day or so taught you about yourself?",
        "What would make {lately} happy, do you think?",
    ),
}
