"""Reading the JSON and CSV files of a Smallville folder, with errors that name the file."""

import json
from pathlib import Path, PureWindowsPath

from netcog.world.source_files import Model, SourceError, validated
from netcog_analysis.errors import NetcogError
from netcog_analysis.text_files import read_text

MAX_MEGABYTES = 20


def read_json(path: Path, model: type[Model]) -> Model:
    try:
        document = json.loads(read_text(path, max_megabytes=MAX_MEGABYTES))
    except (ValueError, RecursionError) as error:
        raise NetcogError(
            f"{path} is not valid JSON: {error}. Correct it there, or restore the file."
        ) from error
    return validated(path, document, model)


def checked_folder_name(name: str) -> str:
    """A name that will be joined to a path, and so must not lead anywhere else."""
    if not name.strip(". ") or PureWindowsPath(name).name != name:
        raise SourceError(f"'{name}' must be the plain name of a folder, without '/' or '..'")
    return name
