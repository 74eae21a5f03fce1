"""Prompt files with named slots, which the user's own files can override."""

import logging
import re
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from netcog.core.checkout import checkout_root
from netcog.memory.records import Memory
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.text_files import read_text

_NUMBERED_SLOT = re.compile(r"!<INPUT \d+>!")
_OVERRIDE_FOLDER = "reverie/backend_server/persona/prompt_template/v3_ChatGPT"
OF_DOCUMENTS, OF_THE_ANALYST = "documents", "analyst"
"""The names of some prompt files begin with these. No run is ever sent those."""
_log = logging.getLogger(__name__)


class Templates:
    def __init__(self, overrides: Mapping[str, str]) -> None:
        """`overrides` are texts by file name."""
        self._overrides = overrides
        self.digests: dict[str, str] = {}
        """The SHA-256 of each file used so far."""
        self._environment = SandboxedEnvironment(
            loader=FunctionLoader(self._read),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )

    def render(self, file_name: str, /, **slots: object) -> str:
        try:
            return self._environment.get_template(file_name).render(slots).strip()
        except Exception as error:  # A user's template can raise anything that Python can.
            raise NetcogError(
                f"The prompt {file_name}, or a file that it includes, cannot be filled in: "
                f"{error}. Its slots are {', '.join(slots)}."
            ) from error

    def _read(self, file_name: str) -> str | None:
        if file_name in self._overrides:
            text = self._overrides[file_name]
        elif file_name in bundled_prompts():
            text = bundled_prompts()[file_name].read_text(encoding="utf-8")
        else:
            return None
        self.digests[file_name] = sha256(text.encode()).hexdigest()
        return text


@cache
def bundled_prompts() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    folders = (package / "minds/llm/prompts", package / "survey/prompts")
    return {path.name: path for folder in folders for path in sorted(folder.glob("*.txt"))}


def checkout_overrides() -> dict[str, str]:
    root = checkout_root()
    return read_overrides(root / _OVERRIDE_FOLDER, is_strict=False) if root else {}


def read_overrides(folder: Path, *, is_strict: bool) -> dict[str, str]:
    """The files named like bundled prompts, and those that they include."""
    if is_strict and not folder.is_dir():
        raise NetcogError(f"{folder} is not a folder. Give --prompts the folder of your prompts.")
    # Windows hides extensions and ignores case, so a file's name is matched without case.
    files = {path.name: path for path in sorted(folder.glob("*.[tT][xX][tT]"))}
    texts: dict[str, str] = {}
    while wanted := [
        name
        for name in files
        if name.lower() in bundled_prompts() or name in "".join(texts.values())
    ]:
        for name in wanted:
            key = name.lower() if name.lower() in bundled_prompts() else name
            texts[key] = _checked_prompt(files.pop(name))
    for name, path in files.items():
        hint = did_you_mean(name, bundled_prompts())
        if is_strict:
            raise NetcogError(f"{path} is not one of netcog's prompts.{hint} Rename or move it.")
        if hint:
            _log.warning("%s is not one of netcog's prompts, and is ignored.%s", path, hint)
    return texts


def _checked_prompt(path: Path) -> str:
    text = read_text(path, max_megabytes=1)
    if not text.strip():
        raise NetcogError(f"{path} is empty. Remove it to use the bundled prompt.")
    if numbered := _NUMBERED_SLOT.search(text):
        raise NetcogError(
            f"{path} has Smallville's numbered slot {numbered[0]}. Slots here have names, "
            "such as {{ name }}: start from the bundled prompt of the same name."
        )
    try:
        SandboxedEnvironment().compile(text)
    except TemplateSyntaxError as error:
        raise NetcogError(
            f"{path}, line {error.lineno}: {error.message} "
            "Correct it, or remove the file to use the bundled prompt."
        ) from error
    return text


def memory_line(memory: Memory, time: datetime | None) -> str:
    """A memory as a line of a prompt. What was known before the run began has no time."""
    is_timed = time is not None and memory.origin != "history"
    return f"[{time:%a %H:%M}] {memory.text}" if is_timed else memory.text


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


@cache
def prompt_version() -> str:
    """A digest of the bundled prompts, which a replay needs to be as they were."""
    texts = (
        path.read_text(encoding="utf-8")
        for name, path in bundled_prompts().items()
        if not name.startswith((OF_DOCUMENTS, OF_THE_ANALYST))
    )
    return sha256("\0".join(texts).encode()).hexdigest()[:12]
