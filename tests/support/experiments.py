"""A protocol small enough for tests, and ways to look at what it made."""

import json

from support.runs import N8

TABLES = ("replicates.csv", "contrasts.csv", "manipulation_check.csv", "replicate_status.csv")
SMALL = {
    "town": N8,
    "replicates": 2,
    "burn_in": 400,
    "post_waves": [200],
    "instruments": ["micro_tie_recent"],
    "arms": ["control", "hub"],
    "wave.diagnostics": False,
}


def write_protocol(folder, changes=None, more=""):
    """A change to None leaves that key out. JSON's values are TOML's too."""
    keys = {key: value for key, value in (SMALL | (changes or {})).items() if value is not None}
    path = folder / "small.toml"
    path.write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items()) + more, "utf-8")
    return path


def tables_of(storage, name):
    return {table: (storage.root / name / table).read_bytes() for table in TABLES}
