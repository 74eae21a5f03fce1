"""Completing what a killed command had all but finished."""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path

from netcog.store.storage import holding_wave
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.scratch import sweep

DIGEST_KEY = "answers_digest"
"""In a wave's provenance file."""


def mend(folder: Path, connection: sqlite3.Connection) -> None:
    """Finish waves whose files are whole, but whose digest a crash kept out of the run file.

    The wave's CSV is the last of those. So if that is there, only the digest is missing, and the
    provenance file has a copy of it.
    """
    sweep(folder)
    survey_dir = folder / "survey"
    for (wave,) in connection.execute("SELECT name FROM waves WHERE digest IS NULL").fetchall():
        answers = formats.wave_path(survey_dir, wave)
        if not answers.exists():
            continue
        # The wave may be in someone's hands, or the run read-only. It then stays unfinished.
        with (
            suppress(NetcogError, OSError, ValueError, sqlite3.OperationalError),
            holding_wave(folder, wave),
        ):
            provenance = json.loads(formats.provenance_path(survey_dir, wave).read_bytes())
            if answers.exists() and isinstance(provenance, dict):
                sql = "UPDATE waves SET digest = ? WHERE name = ? AND digest IS NULL"
                connection.execute(sql, (provenance.get(DIGEST_KEY), wave))
