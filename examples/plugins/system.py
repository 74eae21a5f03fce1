"""A second channel beside talk. Do people know the network better if gossip is broadcast?"""

from netcog import ext


@ext.system
class Newsletter(ext.System):
    """Every half hour, somebody writes to part of the town about who has been talking."""

    reach: ext.Setting[float] = 0.5
    issues: int = 0
    readers: list[str] = []

    every = 180

    def step(self, town):
        free = [name for name in town.people if town.is_free(name)]
        if not free:
            return
        writer = town.chance().choose(free, "writer")
        recalled = town.recall(writer, "who is talking with whom", limit=20)
        talks = [memory for memory in recalled if memory.triple[1] == "chat with"][:3]
        if talks:
            one, _, other = talks[0].triple
            town.ask(
                writer,
                "Write one sentence for the town's newsletter. Say who has talked with whom, "
                "and give both people's full names.",
                memories=talks,
                by_rule=f"{one} talked with {other}.",
                then=self.publish,
            )

    def publish(self, town, writer, text: str):
        others = [name for name in town.people if name != writer]
        audience = [name for name in others if town.chance(name).happens(self.reach, "reads")]
        town.deliver(writer, audience, text)
        self.issues += 1
        self.readers = sorted({*self.readers, *audience})

    def measure(self):
        return {"issues": self.issues, "readers": len(self.readers)}
