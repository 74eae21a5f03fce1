"""One sitting at the prompt."""

from dataclasses import dataclass

from netcog.cli.prompt_input import LineReader
from netcog.store.live import LiveRun


@dataclass
class Session:
    run: LiveRun
    reader: LineReader
    is_finished: bool = False
