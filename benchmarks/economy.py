"""Whether a town with no policy stays solvent for 30 days. See docs/reference/economy.md.

python benchmarks/economy.py [TOWN [SEEDS [DAYS]]]
"""

import sys
import tempfile

import netcog
from harness import Result, report

DAY = 8640


def main(town: str = "base_the_ville_n15", seeds: str = "10", days: str = "30") -> None:
    failed = 0
    for seed in range(int(seeds)):
        with (
            tempfile.TemporaryDirectory() as storage,
            netcog.start_run(
                "month", town, seed=seed, storage=storage, settings={"town": {"economy": True}}
            ) as run,
        ):
            run.step(int(days) * DAY)
            measures = run._writer().world.state.measures["economy"]
        print(f"seed {seed}: {measures}", flush=True)
        failed += measures["business_survival"] != 1
    report([Result("Seeds with a bankruptcy", failed, f"of {seeds}", int(seeds) / 10)])


if __name__ == "__main__":
    main(*sys.argv[1:])
