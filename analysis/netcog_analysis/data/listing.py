"""The roster file beside a large town's pair file, which omits untied pairs."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.formats import listing_path
from netcog_analysis.base.json_files import read_record
from netcog_analysis.base.sheet import Sheet


@dataclass(frozen=True)
class Listing:
    n_rows: int
    roster: tuple[str, ...]
    sim_time: datetime | None = None

    def time(self, pair_file: Path) -> datetime:
        if self.sim_time is None:
            raise NetcogError(f"{listing_path(pair_file)} has no sim_time. Restore the file.")
        return self.sim_time


def read_listing(sheet: Sheet) -> Listing | None:
    path = listing_path(sheet.path)
    if not path.exists():
        return None
    sheet.check_length(path, "n_rows")
    return read_record(path, Listing)
