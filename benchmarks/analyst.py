"""Ten questions with known answers, for the analyst. See docs/reference/analyst.md.

OPENAI_BASE_URL=http://127.0.0.1:8080/v1 python benchmarks/analyst.py FOLDER openai:SmolLM3-3B

The `rules` mind lives the run. An answer is right if a claim has the known name or number, so
read them too. With a seed after the model's name, the town and so the answers are others.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import netcog
from netcog.analyst.inquiry import inquire
from netcog.minds.factory import MindFactory
from netcog.minds.settings import Choices
from netcog.store import eventlog, spread
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage

STEPS = 3600


def questions(file: RunFile) -> list[tuple[str, list[object]]]:
    """Each with the answers that are right."""
    talks, story = eventlog.conversations(file, STEPS), spread.stories(file, STEPS)["mill"]
    counts = Counter(name for talk in talks for name in talk.speakers)
    partners = Counter(name for pair in eventlog.count_by_pair(talks) for name in pair)
    ages = {one.persona.name: one.persona.age or 0 for one in file.town.residents}
    last = [*story.hearings.values()][-1]
    lines = [line.data["text"] for talk in talks for line in talk.utterances]

    def top(scores: dict[str, int]) -> list[object]:
        return [name for name, score in scores.items() if score == max(scores.values())]

    return [
        ("How many conversations were there in all?", [len(talks)]),
        ("Who had the most conversations?", top(counts)),
        ("How many different people did Klaus Mueller talk with?", [partners["Klaus Mueller"]]),
        ("Who is the oldest agent?", top(ages)),
        ("What is the mean age of the agents?", [sum(ages.values()) / len(ages)]),
        ("How many people know the mill story?", [len(story.hearings)]),
        (f"Who told {last.name} the mill story?", [last.source]),
        ("Who was the source of the mill story?", [*story.sources]),
        ("Who was isolated?", ["Ryan Park"]),
        (
            'How many spoken lines have the word "developer"?',
            [sum("developer" in x for x in lines)],
        ),
    ]


def has(claim: str, right: object) -> bool:
    if isinstance(right, str):
        return right in claim
    numbers = re.findall(r"\d+(?:\.\d+)?", claim)
    return any(float(one) == round(right, len(one.partition(".")[2])) for one in numbers)


def main(folder: str, mind: str, seed: str = "0") -> None:
    storage, name = Storage.at(Path(folder)), f"asked-{seed}"
    if not storage.has_run(name):
        with netcog.start_run(name, "base_the_ville_n15", storage=folder, seed=int(seed)) as run:
            run.tell("The old mill has been sold to a developer.", ["Maria Lopez"], label="mill")
            run.step(STEPS // 2)
            run.shock("isolate", "Ryan Park")
            run.step(STEPS // 2)
    with RunFile.open(storage.folder_of(name)) as file:
        asked = questions(file)
    factory, n_right = MindFactory(Choices(mind=mind, price_in=0, price_out=0, timeout=600)), 0
    for question, answers in asked:
        exchange = inquire(storage, name, question, factory, most_steps=4)
        is_right = any(has(one.text, right) for one in exchange.claims for right in answers)
        n_right += is_right
        print(f"{'RIGHT' if is_right else 'WRONG'} {question} {answers}")
        for line in (
            *(x.call for x in exchange.results),
            *(x.text for x in exchange.claims),
            exchange.problem,
        ):
            print(f"    {line}", flush=True)
    print(f"{n_right} of {len(asked)} right, in {factory.budget.calls} new calls")


if __name__ == "__main__":
    main(*sys.argv[1:])
