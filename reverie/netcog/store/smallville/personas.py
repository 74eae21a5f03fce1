"""Writing each agent's `bootstrap_memory` folder, with every key that Smallville reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from netcog.core.clock import ISO_TIME, LONG_TIME, minutes
from netcog.engine.journal import EventKind
from netcog.engine.state import Agent
from netcog.engine.world import World
from netcog.memory.records import Memory
from netcog.store import eventlog
from netcog.store.eventlog import Talk
from netcog.store.runfile import RunFile
from netcog.store.smallville import files
from netcog.store.smallville.moves import emoji_for, transcript_of
from netcog.town.agenda import SLEEPING, Block, clip
from netcog.town.map.tiles import where

_THOUGHTS_LAST = timedelta(days=30)
_UNRATED_IMPORTANCE = 5
_DECIMALS = 5
_OUR_OWN = ("routine", "sociability", "group", "leaning")
# Smallville will not load without these, and never reads them again.
_UNUSED = {
    "concept_forget": 100,
    "daily_reflection_time": 180,
    "daily_reflection_size": 5,
    "overlap_reflect_th": 4,
    "kw_strg_event_reflect_th": 10,
    "kw_strg_thought_reflect_th": 9,
    "thought_count": 5,
}

Json = dict[str, Any]


def write_plain_json(path: Path, value: object) -> None:
    """Write JSON in ASCII, since Smallville opens files in the system's own encoding."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(to_json(value, ensure_ascii=True))


class PersonaWriter:
    def __init__(self, file: RunFile, world: World, talks: Sequence[Talk]) -> None:
        self._file, self._world = file, world
        self._by_event = {talk.event: talk for talk in talks}
        self._talks_of: dict[str, list[Talk]] = defaultdict(list)
        for talk in talks:
            for name in talk.speakers:
                self._talks_of[name].append(talk)
        history = eventlog.events(file, EventKind.HISTORY, until=world.state.step)
        self._declared = {one.id: one.data["declared"] for one in history if "declared" in one.data}
        removals = eventlog.events(file, EventKind.REMOVE, until=world.state.step)
        self._removed = {
            one.agent: one.step for one in removals if world.state.agents[one.agent].is_gone
        }

    def write(self, folder: Path, name: str) -> None:
        agent, memory = self._world.state.agents[name], files.memory_folder(folder, name)
        nodes = self._nodes(name)
        write_plain_json(memory / "scratch.json", self._scratch(agent))
        write_plain_json(memory / "spatial_memory.json", self._places(agent))
        parts = {
            "nodes": {f"node_{node['node_count']}": node for node in reversed(nodes)},
            "embeddings": self._embeddings(nodes),
            "kw_strength": {
                f"kw_strength_{kind}": _keyword_counts(nodes, kind) for kind in ("event", "thought")
            },
        }
        for stem, content in parts.items():
            write_plain_json(files.associative_file(folder, name, stem), content)

    def _memories(self, name: str) -> Iterator[tuple[Memory, int]]:
        """Yield an agent's memories, and then one for each conversation not yet stored."""
        stream, step = self._world.streams[name], self._world.state.step
        yield from zip(stream.memories, stream.columns["importance"].tolist(), strict=True)
        stored = {memory.event for memory in stream.memories if memory.kind == "chat"}
        lacking = (
            one for one in self._talks_of[name] if one.utterances and one.event not in stored
        )
        for number, talk in enumerate(lacking, start=len(stream) + 1):
            partner = talk.others_than(name)[0]
            text = f"{name} talked with {partner} {where(talk.address)}"
            triple = (name, files.CHAT_WITH, partner)
            yield Memory(number, step, "talk", text, triple, talk.event), _UNRATED_IMPORTANCE

    def _nodes(self, name: str) -> list[Json]:
        nodes: list[Json] = []
        counts: Counter[str] = Counter()
        for memory, importance in self._memories(name):
            counts[memory.kind] += 1
            created, is_thought = self._world.clock.time_at(memory.step), memory.kind == "thought"
            deepest = max((nodes[one - 1]["depth"] for one in memory.evidence), default=0)
            subject, predicate, object_ = memory.triple
            node = {
                "node_count": memory.id,
                "type_count": counts[memory.kind],
                "type": memory.kind,
                "depth": 1 + deepest if is_thought else 0,
                "created": f"{created:{ISO_TIME}}",
                "expiration": f"{created + _THOUGHTS_LAST:{ISO_TIME}}" if is_thought else None,
                "subject": subject,
                "predicate": predicate,
                "object": object_,
                "description": files.with_square_brackets(memory.text)
                if memory.kind == "event"
                else memory.text,
                "embedding_key": memory.text,
                "poignancy": importance,
                "keywords": sorted({part.rpartition(":")[2] for part in (subject, object_)}),
                "filling": self._filling(memory),
            }
            if memory.event in self._declared:
                node["declared"] = self._declared[memory.event]
            nodes.append(node)
        return nodes

    def _filling(self, memory: Memory) -> object:
        if memory.kind == "chat" and memory.event in self._by_event:
            return transcript_of(self._by_event[memory.event])
        if memory.origin in ("history", "plan"):
            return None
        return [f"node_{one}" for one in memory.evidence]

    def _embeddings(self, nodes: Sequence[Json]) -> Json:
        texts = list(dict.fromkeys(node["embedding_key"] for node in nodes))
        if not texts:
            return {}
        rows = np.array(self._world.vectors.of(texts), dtype=np.float64)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
        return dict(zip(texts, rows.round(_DECIMALS).tolist(), strict=True))

    def _places(self, agent: Agent) -> Json:
        tree: Json = {}
        for place in self._world.known_places(agent):
            world, building, room = place.address.split(":")
            tree.setdefault(world, {}).setdefault(building, {})[room] = place.objects
        return tree

    def _scratch(self, agent: Agent) -> Json:
        world, name = self._world, agent.name
        persona, faculties = world.residents[name].persona, world.residents[name].faculties
        first_name, _, last_name = name.partition(" ")
        detailed, outline = (self._day(name, detailed=one) for one in (True, False))
        texts = ("innate", "learned", "currently", "lifestyle", "daily_plan_req")
        return {
            "name": name,
            "first_name": first_name,
            "last_name": last_name,
            "age": persona.age or 0,
            **{key: getattr(persona, key) for key in (*texts, *_OUR_OWN)},
            "removed_at_step": self._removed.get(name),
            "living_area": persona.home,
            # With no time, Smallville begins by planning the day.
            "curr_time": f"{world.now:{LONG_TIME}}" if detailed else None,
            "curr_tile": agent.tile,
            "vision_r": faculties.vision_radius,
            "att_bandwidth": faculties.attention,
            "retention": faculties.retention,
            "recency_w": faculties.recency_weight,
            "relevance_w": faculties.relevance_weight,
            "importance_w": faculties.importance_weight,
            "recency_decay": faculties.recency_decay,
            "importance_trigger_max": faculties.reflection_threshold,
            "importance_trigger_curr": agent.until_reflection,
            "importance_ele_n": len(world.streams[name]) - agent.reflected_up_to,
            **_UNUSED,
            "daily_req": [
                f"{block.activity} at {block.start:%H:%M}"
                for block in outline
                if block.activity != SLEEPING
            ],
            "f_daily_schedule": [(one.description, _minutes_in(one)) for one in detailed],
            "f_daily_schedule_places": [block.place for block in detailed],
            "f_daily_schedule_hourly_org": [(one.description, _minutes_in(one)) for one in outline],
            **self._action(agent, agent.agenda[0] if detailed else None),
        }

    def _day(self, name: str, *, detailed: bool) -> list[Block]:
        """Return an agent's day from midnight. Time before the run's first plan is sleep."""
        world = self._world
        midnight = world.now.replace(hour=0, minute=0, second=0)
        planned = eventlog.plan_at(self._file, name, world.state.step, detailed=detailed)
        day = clip(planned, midnight, midnight + timedelta(days=1))
        night = [
            Block(midnight, one.start, SLEEPING, "") for one in day[:1] if one.start > midnight
        ]
        return night + day

    def _action(self, agent: Agent, block: Block | None) -> Json:
        world, name, step = self._world, agent.name, self._world.state.step
        going_on = world.state.talks.get(agent.talk or "")
        talk = self._by_event[going_on.sight.event] if going_on and going_on.sight else None
        partner = talk.others_than(name)[0] if talk else None
        ends = _whole_minute(world.now) + minutes(1)
        return {
            "act_address": block and block.place,
            "act_start_time": block and f"{_whole_minute(block.start):{LONG_TIME}}",
            "act_duration": block and _minutes_in(block),
            "act_description": block and block.description,
            "act_pronunciatio": block and emoji_for(block.activity, is_talking=bool(talk)),
            "act_event": (name, "is", block.activity) if block else (name, None, None),
            "act_obj_description": None,
            "act_obj_pronunciatio": None,
            "act_obj_event": (block.place if block else None, None, None),
            "chatting_with": partner,
            "chat": talk and transcript_of(talk),
            "chatting_end_time": talk and f"{ends:{LONG_TIME}}",
            "chatting_with_buffer": {
                other: until - step for other, until in agent.leave_alone_until.items()
            },
            "act_path_set": bool(agent.route),
            "planned_path": agent.route[::-1],
        }


def _keyword_counts(nodes: Sequence[Json], kind: str) -> Counter[str]:
    counted = (
        node
        for node in nodes
        if node["type"] == kind and (node["predicate"], node["object"]) != ("is", "idle")
    )
    return Counter(keyword.lower() for node in counted for keyword in node["keywords"])


def _whole_minute(time: datetime) -> datetime:
    return time.replace(second=0)


def _minutes_in(block: Block) -> int:
    return (_whole_minute(block.end) - _whole_minute(block.start)) // minutes(1)
