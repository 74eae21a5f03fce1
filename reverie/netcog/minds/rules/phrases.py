"""The templates that the `rules` mind speaks in."""

from netcog.memory.records import Claim
from netcog.minds.town_questions import View
from netcog.town.policy import mood_in_words, stance_in_words

GREETINGS = (
    "Hello, {name}. Have you got a minute?",
    "{name}! How is your day going?",
    "Hi, {name}. I could use a break from {doing}.",
)
RETURNED_GREETINGS = (
    "Good to see you, {name}. I was just {doing}.",
    "Hello, {name}. You have caught me {doing}.",
)
SMALL_TALK = (
    "The days are going by so fast.",
    "It looks as if the weather will hold.",
    "I keep meaning to get out more.",
    "There is always something going on in this town.",
    "I have a long list to get through today.",
)
OPENERS = ("By the way:", "You may not have heard.", "Here is something.", "Oh, before I forget.")
FAREWELLS = ("I had better get on. See you, {name}.", "Nice talking with you, {name}.")
INVITATION = "I will be {doing} {where} around {time}. Come along if you are free."

_BONDS = {
    "housemate": "share a house",
    "dormmate": "live in the same dorm",
    "classmate": "take classes together",
    "neighbor": "are neighbours",
    "friend": "are friends",
    "close": "are close",
    "family": "are family",
    "colleague": "work together",
    "student_professor": "know each other from the classroom",
    "antagonism": "do not get along",
    "talks_often": "talk all the time",
}


def opine(view: View) -> str:
    return (
        f"I am {stance_in_words(view.stance)} {view.title}, and I feel {mood_in_words(view.mood)}."
    )


def tell(claim: Claim, speaker: str) -> str:
    """A claim as a sentence, in the first person where the speaker is part of it."""
    if claim.kind == "news":
        return claim.detail.replace(f"{speaker} is ", "I am ", 1)
    people = [name for name in claim.people if name != speaker]
    pair = " and ".join(people if len(people) == len(claim.people) else [*people, "I"])
    if claim.kind == "talked":
        return f"{pair} were talking {claim.detail.removesuffix('.')}."
    return f"{pair} {_BONDS.get(claim.detail, 'know each other')}."
