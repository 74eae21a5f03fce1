"""Names in a Smallville folder that are joined to paths."""

from pathlib import PureWindowsPath

from netcog.world.source_files import SourceError


def checked_folder_name(name: str) -> str:
    """A name that will be joined to a path, and so must not lead anywhere else."""
    if not name.strip(". ") or PureWindowsPath(name).name != name:
        raise SourceError(f"'{name}' must be the plain name of a folder, without '/' or '..'")
    return name
