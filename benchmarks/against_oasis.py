"""OASIS and netcog on one forum, against one instant mock. See docs/reference/benchmarks.md.

uv venv --python 3.11 ~/oasis
uv pip install --python ~/oasis/bin/python camel-oasis==0.2.5 'mcp<2'
uv run python benchmarks/against_oasis.py ~/oasis/bin/python

The mock is no language model. In both, a quarter of its answers post, a quarter comment, and
half like. With nothing on the screen, it posts.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness import Result, report

sys.path.append(str(Path(__file__).parents[1] / "tests"))

AGENTS, LOOKS_EACH = 1000, 3
WORDS = "The market was busier than usual today, and the new stall sold out of number {}."


class Cost(NamedTuple):
    looks: int
    written: int
    seconds_looking: float
    seconds_in_all: float
    megabytes: float
    characters: float


def answer(call):
    from support.mock_endpoint import chat

    is_oasis, screen = "tools" in call.body, call.body["messages"][-1]["content"]
    shown = re.findall(r'"post_id": (\d+)' if is_oasis else r"(?m)^(\d+)\. ", screen)
    dice = call.dice(screen)
    do = dice.choice(("post", "comment", "like", "like")) if shown else "post"
    on, text = int(dice.choice(shown or [0])), WORDS.format(dice.randrange(10**6))
    if not is_oasis:
        fields = {"post": {"text": text}, "comment": {"on": on, "text": text}, "like": {"on": on}}
        return chat(json.dumps({"answer": [{"do": do, **fields[do]}]}))
    name, arguments = {
        "post": ("create_post", {"content": text}),
        "comment": ("create_comment", {"post_id": on, "content": text}),
        "like": ("like_post", {"post_id": on}),
    }[do]
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": "call", "type": "function", "function": function}]
    response = chat(None, "tool_calls", role="assistant", tool_calls=calls)
    response.body["id"], response.body["usage"]["total_tokens"] = "reply", 550
    return response


def write_profiles(path: Path) -> None:
    person = {"age": 40, "gender": "female", "mbti": "INTJ", "country": "UK", "bio": "A nurse."}
    person["persona"] = "A cheerful nurse who likes gardening and chess, and posts about both."
    path.write_text(json.dumps([person | {"username": f"user_{n}"} for n in range(AGENTS)]))


def netcog_side(profiles: str, url: str) -> None:
    import netcog

    town = {"crowd.profiles": profiles, "forum.looks_per_day": LOOKS_EACH}
    settings = {"mind": "openai:mock", "base_url": url, "price_in": 0, "price_out": 0, "town": town}
    with netcog.start_run("day", "crowd", storage=Path.cwd(), settings=settings) as run:
        began = time.process_time()
        run.step(8640)
        seconds = time.process_time() - began
        counts = run._writer().world.state.measures["forum"]
    print(json.dumps({"seconds": seconds, "written": counts["posts"] + counts["comments"]}))


def cost_of(endpoint, folder: Path, *command: object) -> Cost:
    endpoint.calls.clear()
    environment = os.environ | {"OASIS_DB_PATH": str(folder / "forum.db"), "HF_HUB_OFFLINE": "1"}
    with (folder / "errors.txt").open("w+") as errors:
        process = subprocess.Popen(
            [*map(str, command)], cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=errors
        )
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit((folder / "errors.txt").read_text()[-3000:])
    told, looks = json.loads(printed.splitlines()[-1]), len(endpoint.calls)
    if told["written"] < 0.4 * looks:
        sys.exit(f"Only {told['written']} of {looks} answers became a post or a comment.")
    sent = sum(len(json.dumps(call.body)) for call in endpoint.calls)
    seconds = told["seconds"], usage.ru_utime + usage.ru_stime
    return Cost(looks, told["written"], *seconds, usage.ru_maxrss / 1000, sent / looks)


def main(oasis_python: str) -> None:
    from support.mock_endpoint import MockEndpoint

    here = Path(__file__).resolve()
    with tempfile.TemporaryDirectory() as name, MockEndpoint() as endpoint:
        folder, endpoint.respond = Path(name), answer
        write_profiles(profiles := folder / "profiles.json")
        ours = cost_of(endpoint, folder, sys.executable, here, profiles, endpoint.url)
        peer = Path(oasis_python).absolute(), here.with_name("oasis_peer.py")
        theirs = cost_of(endpoint, folder, *peer, profiles, endpoint.url, LOOKS_EACH)
    results = []
    for who, cost in (("netcog", ours), ("OASIS", theirs)):
        results += [
            Result(f"{who}: looks", cost.looks, ""),
            Result(f"{who}: CPU for a look", 1000 * cost.seconds_looking / cost.looks, "ms"),
            Result(f"{who}: with start-up", 1000 * cost.seconds_in_all / cost.looks, "ms"),
            Result(f"{who}: peak memory", cost.megabytes, "MB"),
            Result(f"{who}: a request", cost.characters, "characters"),
        ]
    cpu = (ours.seconds_looking / ours.looks) / (theirs.seconds_looking / theirs.looks)
    results.append(Result("CPU for a look, netcog over OASIS", cpu, "times", 0.1))
    results.append(Result("Memory, the same", ours.megabytes / theirs.megabytes, "times", 0.25))
    report(results)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    (main if len(sys.argv) == 2 else netcog_side)(*sys.argv[1:])
