"""Prompt files with named slots, which the user's own files can override."""

import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from jinja2 import FunctionLoader, StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from netcog_analysis.errors import NetcogError
from netcog_analysis.text_files import read_text

_NUMBERED_SLOT = re.compile(r"!<INPUT \d+>!")


class Templates:
    def __init__(self, folders: Sequence[Path]) -> None:
        """Earlier folders win."""
        self._folders = folders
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
        except TemplateSyntaxError as error:
            raise NetcogError(
                f"{self._find(error.name or file_name)}, line {error.lineno}: {error.message} "
                "Correct it, or remove the file to use the bundled prompt."
            ) from error
        except (TemplateError, TypeError, ArithmeticError, RecursionError) as error:
            raise NetcogError(
                f"The prompt {self._find(file_name)}, or a file that it includes, cannot be "
                f"filled in: {error}. Its slots are {', '.join(slots)}."
            ) from error

    def _find(self, file_name: str) -> Path | None:
        candidates = (folder / Path(file_name).name for folder in self._folders)
        return next(filter(Path.is_file, candidates), None)

    def _read(self, file_name: str) -> str | None:
        if (path := self._find(file_name)) is None:
            return None
        text = read_text(path, max_megabytes=1)
        if not text.strip():
            raise NetcogError(f"{path} is empty. Remove it to use the bundled prompt.")
        if numbered := _NUMBERED_SLOT.search(text):
            raise NetcogError(
                f"{path} has Smallville's numbered slot {numbered[0]}. Slots here have names, "
                "such as {{ name }}: start from the bundled prompt of the same name."
            )
        self.digests[file_name] = sha256(text.encode()).hexdigest()
        return text
