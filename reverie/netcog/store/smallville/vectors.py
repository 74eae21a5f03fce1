"""Reading Smallville's saved embeddings one by one, since a file may be hundreds of megabytes."""

import codecs
import json
import mmap
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from netcog.memory.embedding import Vector, quantize
from netcog.store.smallville import files
from netcog.store.smallville.archive import MAX_FILE_MEGABYTES
from netcog.store.smallville.saved import SavedRun
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.text_files import MEGABYTE

_SMALLVILLE_WIDTH = 1536
_OPENING = re.compile(rb"(?:%s)?\s*\{" % codecs.BOM_UTF8)
_ENTRY = re.compile(rb'\s*("(?:[^"\\]|\\.)*")\s*:\s*(\[[^\]]*\]|null)\s*,?')
_CLOSING = re.compile(rb"\s*\}\s*\Z")


def saved_vectors(saved: SavedRun) -> dict[str, Vector]:
    """Return Smallville's saved embedding for each memory text that has one."""
    width = _SMALLVILLE_WIDTH if saved.meta.embedder == files.SMALLVILLE_EMBEDDER else None
    vectors: dict[str, Vector] = {}
    for name, nodes in saved.nodes.items():
        path = files.associative_file(saved.folder, name, "embeddings")
        by_key = {}
        for key, vector in _entries(path) if nodes and path.exists() else ():
            width = width or len(vector)
            # A vector of another width comes from another model.
            if len(vector) == width and vector.any():
                by_key[unicodedata.normalize("NFC", key).strip()] = vector
        for node in nodes.values():
            if (key := node.embedding_key or node.description) in by_key:
                vectors.setdefault(node.description, by_key[key])
    return vectors


def _entries(path: Path) -> Iterator[tuple[str, Vector]]:
    fix = "Restore it, or delete it to have these memories embedded anew."
    if path.stat().st_size > MAX_FILE_MEGABYTES * MEGABYTE:
        raise NetcogError(f"{path} is larger than {MAX_FILE_MEGABYTES:,} MB, the limit. {fix}")
    place = 0
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as raw:
            place = _end_of(_OPENING.match(raw))
            while not _CLOSING.match(raw, place):
                start, place = place, _end_of(_ENTRY.match(raw, place))
                ((key, numbers),) = json.loads(b"{%s}" % raw[start:place].rstrip(b",")).items()
                if numbers:
                    yield key, quantize(np.array([numbers], dtype=np.float64))[0]
    except (ValueError, TypeError, OverflowError) as error:
        raise NetcogError(
            f"{path} is not a UTF-8 JSON table of texts and vectors, near byte {place:,}. {fix}"
        ) from error


def _end_of(found: re.Match[bytes] | None) -> int:
    if found is None:
        raise ValueError("not the expected JSON")
    return found.end()
