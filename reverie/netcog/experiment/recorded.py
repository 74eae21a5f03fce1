"""The finished study of a real language model that ships with netcog.

The protocol `smollm3` runs it, and benchmarks/lived_study.py makes the archive.
"""

import shutil
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from netcog.experiment.preparing import Experiment, prepare
from netcog.experiment.protocols import record as records
from netcog.minds.settings import Choices
from netcog.store.storage import Storage
from netcog_analysis.base.errors import NetcogError

NAME = "recorded"
ARCHIVE = Path(__file__).with_name("recorded.tar.xz")


def unpack_recorded(storage: Storage) -> Experiment:
    """Put whatever is missing of the study into storage. What is there already is left alone."""
    with TemporaryDirectory(prefix="netcog-") as scratch, tarfile.open(ARCHIVE) as archive:
        archive.extractall(scratch, filter="data")
        bundled = Storage.at(scratch)
        record = records.read_record(bundled, NAME)
        assert record is not None
        # The record is unpacked first. It shows that the runs are ours, if a stop comes between.
        names = [NAME, *record.runs]
        saved = records.read_record(storage, NAME)
        if not saved or _identity(saved) != _identity(record):
            records.check_free(storage, names, can_rename=False)
        for name in names:
            if not (storage.root / name).exists():
                with storage.creating(name) as folder:
                    shutil.copytree(bundled.root / name, folder, dirs_exist_ok=True)
    source = records.saved_source(storage, NAME)
    assert source is not None
    experiment = prepare(storage, NAME, source, Choices())
    # Finishing it would take the model, and this command promises to ask none.
    if experiment.pending():
        raise NetcogError(
            f"Part of the experiment '{NAME}' in {storage.root} has been removed. To unpack it "
            f"again, first delete the rest: netcog delete {NAME}"
        )
    return experiment


def _identity(record: records.Record) -> tuple[object, ...]:
    """What identifies the study. It is not the whole record, since a protocol can be amended."""
    return record.inputs, record.versions, record.runs
