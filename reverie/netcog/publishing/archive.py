"""The archive: the runs, the numbers and a manifest, with a checksum for each file."""

import gzip
import hashlib
import os
import re
import sqlite3
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from netcog.core.codec import encode
from netcog.publishing.manifest import FORMAT_VERSION, Manifest
from netcog.store.runfile import RunFile
from netcog.store.storage import RUN_FILE, Storage, check_name
from netcog.survey.plan import saved_plans
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import check_format, read_record

NAME, MANIFEST, CHECKSUMS, RUNS = "archive.zip", "manifest.json", "SHA256SUMS", "runs"
MOST_GIGABYTES = 50
_SHORTEST_SECRET = 8
_MODEL_PATH = r"\b(?:openai|hf):(?:[/~]|[A-Za-z]:[/\\])"
_FOLDERS_OF_A_PATH = re.compile(r"(?<![\w.:/])(?:[A-Za-z]:)?(?:[/\\][^/\\\s]+)+[/\\]")


def copy_run(storage: Storage, run: str, target: Path) -> None:
    """Copy a run's file, without what it says of this machine or of its model's server."""
    target.mkdir(parents=True)
    with (
        RunFile.open(storage.folder_of(run)) as file,
        closing(sqlite3.connect(target / RUN_FILE, isolation_level=None)) as copy,
    ):
        file.connection.backup(copy)
        notes = tuple(_FOLDERS_OF_A_PATH.sub("", note) for note in file.lineage.notes)
        lineage = replace(file.lineage, assets=None, notes=notes)
        # So that the old values leave no trace in the file's free space.
        copy.execute("PRAGMA secure_delete = ON")
        copy.execute("UPDATE meta SET value = ? WHERE key = 'lineage'", [encode(lineage)])
        copy.execute("UPDATE ledger SET fault = 'failed' WHERE fault IS NOT NULL")
        copy.execute("VACUUM")


def pack(
    path: Path, manifest: Manifest, files: dict[str, Path], folders: Iterable[Path] | None
) -> None:
    """Write the archive, of `files` by their names in it.

    None may hold a key. Unless `folders` is None, none may hold one of them, or a model's path.
    """
    private = {}
    for variable in ("OPENAI_API_KEY", "NETCOG_TOKEN", "HF_TOKEN"):
        if len(secret := os.environ.get(variable, "").strip()) >= _SHORTEST_SECRET:
            private[re.escape(secret)] = f"the value of {variable}. Run the study without it"
    if folders is not None:
        paths = [re.escape(f"{one}{os.sep}") for one in folders if len(one.parts) > 1]
        private["|".join([rf"(?<![\w.])(?:{'|'.join(paths)})", _MODEL_PATH])] = (
            "a local path, as in a model's name or a planted text. The runs cannot be replayed "
            "without it. To publish it all the same, give --keep-paths"
        )
    sums = []
    with zipfile.ZipFile(path, "w") as archive:
        for name, source in {MANIFEST: None, **files}.items():
            content = encode(manifest) if source is None else source.read_bytes()
            readable = content + _compressed_in(source)
            for pattern, what in private.items():
                if re.search(pattern.encode(), readable):
                    raise NetcogError(f"Nothing was published, because {name} holds {what}.")
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
            sums.append(f"{hashlib.sha256(content).hexdigest()}  {name}\n")
        archive.writestr(zipfile.ZipInfo(CHECKSUMS), "".join(sums), zipfile.ZIP_DEFLATED)


def _compressed_in(path: Path | None) -> bytes:
    """A run's town and states. The packed table of answers holds no text that others lack."""
    if path is None or path.name != RUN_FILE:
        return b""
    sql = "SELECT value FROM meta WHERE key = 'town' UNION ALL SELECT state FROM checkpoints"
    with RunFile.open(path.parent) as file:
        return b"".join(zlib.decompress(blob) for (blob,) in file.query(sql))


def unpack(path: Path, folder: Path) -> list[str]:
    """Unpack an archive, and return what is wrong with its checksums."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(one.file_size for one in archive.infolist()) > MOST_GIGABYTES * 1e9:
                raise NetcogError(
                    f"{path} unpacks to over {MOST_GIGABYTES} GB, which is the limit."
                )
            archive.extractall(folder)
        lines = (folder / CHECKSUMS).read_text("utf-8").splitlines()
    except (zipfile.BadZipFile, zlib.error, FileNotFoundError, RuntimeError, ValueError, EOFError):
        raise NetcogError(
            f"{path} is not a whole archive of 'netcog publish'. Give its {NAME}, or a new copy."
        ) from None
    listed = {line[66:]: line[:64] for line in lines}
    found = {}
    for name, file in files_in(folder).items():
        with file.open("rb") as opened:
            found[name] = hashlib.file_digest(opened, "sha256").hexdigest()
    del found[CHECKSUMS]
    return [
        f"{name} is {'missing' if name not in found else 'not as its checksum says'}."
        for name in sorted({*listed, *found})
        if listed.get(name) != found.get(name)
    ]


def manifest_in(folder: Path) -> Manifest:
    check_format(folder / MANIFEST, FORMAT_VERSION)
    manifest = read_record(folder / MANIFEST, Manifest)
    replicates = manifest.plan.replicates if manifest.plan else []
    arms = (arm for one in replicates for arm in one.arms.values())
    # An archive may be anybody's work, and these names become paths.
    for run in {*(one.run for one in manifest.members), *(arm.run for arm in arms)}:
        with RunFile.open(folder / RUNS / check_name(run, "run")) as file:
            plans = {name: plan for name, (plan, _) in saved_plans(file).items()}
            if dict(file.query("SELECT name, step FROM waves")) != {
                check_name(plan.wave, "wave"): plan.step for plan in plans.values()
            }:
                raise NetcogError(f"The archive's run '{run}' has a damaged list of waves.")
        for instrument in (one for plan in plans.values() for one in plan.instruments):
            check_name(instrument.name.replace(":", "_"), "instrument")
    return manifest


def files_in(folder: Path) -> dict[str, Path]:
    return {x.relative_to(folder).as_posix(): x for x in sorted(folder.rglob("*")) if x.is_file()}


def lines_of(path: Path) -> Iterable[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as text:
        yield from text
