"""Reading a line: with completion and history at a terminal, and plainly from a pipe."""

import sys
from collections.abc import Sequence
from pathlib import Path

from netcog.cli.terminal import say


class LineReader:
    def __init__(self, history_file: Path) -> None:
        self.is_terminal = sys.stdin.isatty() and sys.stdout.isatty()
        self._history_file = history_file

    def read(self, prompt: str, choices: Sequence[str] = ()) -> str:
        """Raises `EOFError` at the end of the input."""
        if self.is_terminal:
            return self._read_from_terminal(prompt, choices).strip()
        if sys.stdin.isatty():
            return input(prompt).strip()
        while (line := sys.stdin.readline()).lstrip("\ufeff \t").startswith("#"):
            pass
        if not line:
            raise EOFError
        # Echoed, so that the output of a script reads like a session.
        line = line.lstrip("\ufeff").strip()
        say(prompt + line)
        return line

    def _read_from_terminal(self, prompt: str, choices: Sequence[str]) -> str:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.history import FileHistory

        self._history_file.parent.mkdir(parents=True, exist_ok=True)
        session: PromptSession[str] = PromptSession(
            history=FileHistory(self._history_file),
            completer=WordCompleter(list(choices), ignore_case=True, sentence=True),
            complete_while_typing=False,
        )
        return session.prompt(prompt)
