"""A small run in Smallville's format, made up so that every answer is known."""

import json
from datetime import datetime, timedelta

from netcog.store.live import LiveRun
from support.runs import talks_of

ANN, BO, CY, DI = ROSTER = ["Ann Lee", "Bo Chen", "Cy Dorn", "Di Eng"]
STEP = 3600  # 10:00
SAID = [[ANN, "Cy Dorn and Di Eng are friends."], ["Bo", "So I hear."]]
ADA = "openai:text-embedding-ada-002"
MATRIX = {
    "maze_meta_info.json": {"maze_width": 6, "maze_height": 1},
    "maze/collision_maze.csv": "0, 0, 0, 0, 0, 9",
    "maze/sector_maze.csv": "2, 2, 0, 6, 6, 6",
    "maze/arena_maze.csv": "3, 3, 0, 4, 4, 4",
    "maze/game_object_maze.csv": "5, 0, 0, 0, 0, 0",
    "special_blocks/world_blocks.csv": "1, Dell",
    "special_blocks/sector_blocks.csv": "2, Dell, hut\n6, Dell, Mill",
    "special_blocks/arena_blocks.csv": "3, Dell, hut, bedroom\n4, Dell, Mill, loft",
    "special_blocks/game_object_blocks.csv": "5, Dell, <all>, bed",
}
SCRATCH = {
    **dict.fromkeys(("innate", "learned", "currently", "lifestyle", "daily_plan_req"), "busy"),
    **dict.fromkeys(("vision_r", "att_bandwidth", "retention"), 4),
    **dict.fromkeys(("recency_w", "relevance_w", "importance_w", "recency_decay"), 1),
    "age": 30,
    "living_area": "Dell:hut:bedroom",
    "importance_trigger_max": 150,
    "importance_trigger_curr": 53,
    "curr_time": "March 1, 2024, 09:59:50",
    "f_daily_schedule": [["sleeping", 540], ["knitting (purling)", 90], ["visiting the mill", 810]],
    "added_by_a_fork": [1],
}


def node(step, kind, triple, text, filling=None, poignancy=3):
    return {
        "type": kind,
        "created": str(datetime(2024, 3, 1) + timedelta(seconds=10 * step)),
        **dict(zip(("subject", "predicate", "object"), triple, strict=True)),
        "description": text,
        "embedding_key": f"key of {text}",
        "poignancy": poignancy,
        "filling": filling,
        "added_by_a_fork": True,
    }


NODES = {
    ANN: [
        node(0, "thought", (ANN, "is", "friend"), "Ann Lee is a friend of Bo Chen.", poignancy=7),
        node(3000, "chat", (ANN, "chat with", BO), "conversing about friends", SAID),
        node(3004, "chat", (ANN, "chat with", BO), "conversing about friends", SAID),
        node(3100, "thought", (ANN, "likes", BO), "Ann Lee likes Bo Chen", ["node_2", "node_9"]),
        node(3100, "thought", (ANN, "is", "blank"), "this is blank", "node_1"),
    ],
    BO: [node(3001, "chat", (BO, "chat with", ANN), "conversing about friends", SAID)],
    CY: [node(3002, "event", (BO, "chat with", ANN), "Bo Chen is conversing", [])],
    DI: [
        node(5, "event", (DI, "is", "asleep"), "Di Eng is sleeping", []),
        node(6, "event", (DI, None, None), None, []),
    ],
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def change(path, **values):
    write(path, json.loads(path.read_text()) | values)


def memory_file(folder, name, file):
    return folder / "personas" / name / "bootstrap_memory" / file


def write_saved_run(storage):
    """Ann walks from x=0 to x=3 in the last three steps. The map lies where Smallville has it."""
    folder = storage.root / "dell-1"
    for name, content in MATRIX.items():
        write(storage.root.parent / "static_dirs/assets/dell/matrix" / name, content)
    meta = {"start_date": "March 1, 2024", "curr_time": "March 1, 2024, 10:00:00", "step": STEP}
    meta |= {"sec_per_step": 10, "maze_name": "dell", "persona_names": ROSTER}
    write(folder / "reverie/meta.json", meta)
    for x, step in enumerate(range(STEP - 3, STEP + 2)):
        positions = {name: {"x": x if name == ANN else 1, "y": 0} for name in ROSTER}
        write(folder / f"environment/{step}.json", positions)
        doing = {"description": "knitting (purling) @ Dell:hut:bedroom:bed", "chat": None}
        moves = {name: {"movement": [x + 1 if name == ANN else 1, 0], **doing} for name in ROSTER}
        write(folder / f"movement/{step}.json", {"persona": moves})
    for name, nodes in NODES.items():
        numbered = {f"node_{n}": {**one, "node_count": n} for n, one in enumerate(nodes, start=1)}
        write(memory_file(folder, name, "scratch.json"), SCRATCH)
        write(memory_file(folder, name, "spatial_memory.json"), {"Dell": {"Mill": {"loft": []}}})
        write(
            memory_file(folder, name, "associative_memory/nodes.json"),
            dict(reversed(numbered.items())),
        )
    return folder


def world_of(storage, name):
    with LiveRun(storage, name) as run:
        return run.world


def kept_by(storage, name):
    """All that must survive an export: memories with their importance, and conversations."""
    memories = {
        owner: [
            (m.step, m.origin, m.text, m.triple, m.evidence, importance)
            for m, importance in zip(stream.memories, stream.columns["importance"], strict=True)
        ]
        for owner, stream in world_of(storage, name).streams.items()
    }
    talks = [
        (talk.step, talk.speakers, [(line.agent, line.data["text"]) for line in talk.utterances])
        for talk in talks_of(storage, name)
    ]
    return memories, sorted(talks)
