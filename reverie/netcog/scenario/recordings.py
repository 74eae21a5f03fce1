"""Subtitles, video and audio as documents, whose passages keep their time in the recording."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from netcog.minds.llm.transcriber import Cue
from netcog.scenario.passages import Document, Line, passages_in, tidy
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.text_files import read_text

SUBTITLES = (".srt", ".vtt")
VIDEO = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpeg")
AUDIO = (".mp3", ".m4a", ".wav", ".flac", ".ogg", ".opus", ".aac")
_MOST_MEGABYTES = 4
_PAUSE_SECONDS = 2
_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^<>\n]{1,80})>")
_NOT_SPEECH = re.compile(
    r"(?m)(?<=\n\n)(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|^.+\n(?=.*-->)|<\d[\d:.]*>"
)
"""Comments, styles, the name of a cue, and the times of single words."""
_SOUND = re.compile(r"\[[^\]]{1,40}\]|^(?:>>|-(?!\d)) ?")

Transcribe = Callable[[Path], tuple[Sequence[Cue], str]]
"""Gives a recording's cues, and the name of the model that heard them."""


def read_subtitles(path: Path) -> Document:
    import pysubs2

    text = _VOICE.sub(r"\1: ", read_text(path, max_megabytes=_MOST_MEGABYTES))
    if is_vtt := text.lstrip().startswith("WEBVTT"):
        text = _NOT_SPEECH.sub(lambda found: found[0] if "-->" in found[0] else "", text)
    events = pysubs2.SSAFile.from_string(text, format_="vtt" if is_vtt else "srt")
    cues = (
        Cue(one.start / 1000, one.end / 1000, html.unescape(line))
        for one in events
        for line in one.plaintext.splitlines()
    )
    return _document(path, cues, ())


def read_recording(path: Path, transcribe: Transcribe) -> Document:
    cues, model = transcribe(path)
    notes = [f"{path.name}: its words are as {model} heard them, and may be wrong."]
    notes += [f"{path.name}: its pictures are not read."] * (path.suffix.casefold() in VIDEO)
    return _document(path, cues, tuple(notes))


def _document(path: Path, cues: Iterable[Cue], notes: tuple[str, ...]) -> Document:
    lines: list[Line] = []
    ended = 0.0
    for cue in cues:
        text = tidy(_SOUND.sub("", cue.text.strip()))
        # Automatic captions roll: each cue begins with the last line of the one before.
        if text and not (lines and lines[-1].text == text):
            is_apart = cue.start - ended >= _PAUSE_SECONDS
            lines.append(Line(text, int(cue.start), is_apart=is_apart, is_listed=True))
        ended = cue.end
    if passages := passages_in(lines):
        return Document(path, "time", passages, notes)
    raise NetcogError(f"{path} has no speech. Check that it is the right file.")
