"""Whether a generated town's conversations show its communities.

See docs/reference/generated-towns.md.
"""

import os
import tempfile
from pathlib import Path
from statistics import mean

from sklearn.metrics import adjusted_rand_score

from netcog.api import start_run
from netcog.store.eventlog import conversations, count_by_pair
from netcog.store.runfile import RunFile
from netcog.town.sources.generated.folder import new_town
from netcog.town.sources.generated.recipe import Recipe
from netcog_analysis.base import network

SEEDS = range(5)
STEPS = 1800


def measure(folder: Path, name: str, recipe: Recipe) -> tuple[float, float, list[int]]:
    """The ARI, the share of conversations across communities, and the brokers' ranks."""
    people = new_town(folder, name, recipe)
    planted = {person.name: person.district.name for person in people}
    with start_run(f"{name}-run", name, seed=recipe.seed, storage=folder / "storage") as run:
        run.step(steps := 2 * STEPS if recipe.brokers else STEPS)
    with RunFile.open(run.survey_dir.parent) as file:
        counts = count_by_pair(conversations(file, steps))
        graph = network.tie_graph(file.town.roster, counts)
    found = {name: at for at, group in enumerate(network.communities(graph)) for name in group}
    across = sum(count for (a, b), count in counts.items() if planted[a] != planted[b])
    ranks = network.ranks(network.betweenness(graph))
    return (
        adjusted_rand_score([planted[name] for name in found], list(found.values())),
        across / counts.total(),
        [ranks[person.name] for person in people if person.is_broker],
    )


def main(folder: Path) -> None:
    os.environ["NETCOG_ASSETS"] = str(folder)
    print("| Mixing | Conversations across communities | ARI, mean | Range |\n|---|---|---|---|")
    for percent in (2, 5, 10, 30):
        recipes = (Recipe(agents=100, mixing=percent / 100, seed=seed) for seed in SEEDS)
        results = [measure(folder, f"m{percent}-{one.seed}", one) for one in recipes]
        scores, across, _ = zip(*results, strict=True)
        spread = f"{min(scores):.2f} to {max(scores):.2f}"
        print(f"| {percent / 100} | {mean(across):.0%} | {mean(scores):.2f} | {spread} |")
    recipes = (Recipe(agents=50, mixing=0, brokers=1, seed=seed) for seed in SEEDS)
    ranks = [measure(folder, f"b{one.seed}", one)[2][0] for one in recipes]
    print(f"\nA lone broker's rank by betweenness, of 50, at 18:00: {ranks}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
