"""A model with no town: the voter model, in which people copy each other until all agree."""

from netcog import ext


@ext.model
class Voters(ext.System):
    """At each step, one voter takes another's side."""

    size: ext.Setting[int] = 30
    in_favour: dict[str, bool] = {}

    def cast(self):
        return [f"Voter {number}" for number in range(1, self.size + 1)]

    def step(self, town):
        if not self.in_favour:
            self.in_favour = {name: town.chance(name).happens(0.5, "side") for name in town.people}
        copier, copied = town.chance().shuffled(town.people, "pair")[:2]
        self.in_favour[copier] = self.in_favour[copied]

    def measure(self):
        sides = self.in_favour.values()
        return {"share": sum(sides) / len(sides) if sides else None}
