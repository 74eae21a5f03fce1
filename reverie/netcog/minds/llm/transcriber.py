"""Speech to text, by Whisper in this process or through the endpoint. Each file is heard once."""

from collections.abc import Callable, Iterator
from hashlib import file_digest
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from netcog.minds.llm.caller import Caller, Sent
from netcog.minds.llm.calls import ReplyBook, Usage
from netcog.minds.llm.failures import CallFailedError
from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.minds.llm.endpoint import Endpoint

USUAL_TRANSCRIBER = "hf:openai/whisper-small"
MOST_MINUTES, MOST_MEGABYTES, MOST_MEGABYTES_SENT = 180, 4000, 25
_SAMPLES_A_SECOND = 16_000
_CONTAINERS = "mov,mp4,m4a,matroska,webm,avi,mpeg,mp3,wav,flac,ogg,aac"
"""FFmpeg would also open a playlist, whatever its name, and then all that it lists."""


class Cue(NamedTuple):
    start: float
    end: float
    """Both in seconds."""
    text: str


_CUES = TypeAdapter(list[Cue])


def transcribe(
    path: Path, name: str, book: ReplyBook, connect: "Callable[[], tuple[Endpoint, Caller]]"
) -> list[Cue]:
    provider, _, model = name.partition(":")
    if provider not in ("hf", "openai") or not model.strip():
        raise NetcogError(f"There is no transcriber '{name}'. Use hf:MODEL or openai:MODEL.")
    most = MOST_MEGABYTES if provider == "hf" else MOST_MEGABYTES_SENT
    if not path.is_file():
        raise NetcogError(f"There is no file {path}. Check the path.")
    if (megabytes := path.stat().st_size / 1e6) > most:
        raise NetcogError(
            f"{path} has {megabytes:,.0f} MB, and the limit for {name} is {most:,} MB. Save its "
            "sound alone, as an .mp3, or cut it into parts."
        )
    with path.open("rb") as file:
        request = f"speech {name} {file_digest(file, 'sha256').hexdigest()[:32]}"
    if book.find(request) is None and provider == "hf":
        book.record(None, {request: _CUES.dump_json(_heard_here(path, model))}, 0)
    elif book.find(request) is None:
        _buy(path, model, request, *connect())
    return _CUES.validate_json(book.find(request) or b"[]")


def _buy(path: Path, model: str, request: str, endpoint: "Endpoint", caller: Caller) -> None:
    def send() -> Sent[bool]:
        reply = endpoint.transcribe(model, path.suffix.casefold(), path.read_bytes())
        try:
            segments = [(one["start"], one["end"], one["text"]) for one in reply["segments"]]
            cues = _CUES.validate_python(segments)
        except (KeyError, TypeError, ValidationError):
            return Sent(False, Usage(), fault="it had no times")
        return Sent(True, Usage(), {request: _CUES.dump_json(cues)})

    try:
        problem = "" if caller.call("transcription", 0, send, Usage) else "its reply had no times"
    except CallFailedError as failure:
        problem = str(failure)
    if problem:
        raise NetcogError(
            f"{endpoint.address} did not transcribe {path} ({problem}). Name a model that gives "
            "verbose_json, as Whisper does."
        )


def _heard_here(path: Path, model: str) -> list[Cue]:
    try:
        import av
        import transformers
    except ImportError:
        raise NetcogError(
            f"Hearing {path} here needs PyAV, PyTorch and transformers. In the project's folder, "
            "run 'uv sync --extra speech'. Or give its subtitles, or --transcriber openai:MODEL."
        ) from None
    try:
        sound = np.concatenate([np.zeros(1, np.float32), *_samples(av, path)])
    except (av.FFmpegError, IndexError):
        raise NetcogError(f"{path} has no sound that can be read. Check that it plays.") from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        hear = transformers.pipeline("automatic-speech-recognition", model, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise NetcogError(
            f"Cannot load the model '{model}': {str(error).splitlines()[0]} "
            "Give a Whisper model's name on huggingface.co, or the path of its folder."
        ) from None
    chunks = hear(sound, return_timestamps=True, generate_kwargs={"num_beams": 1})["chunks"]
    times = ((*one["timestamp"], one["text"]) for one in chunks)
    return [Cue(start or 0, end or start or 0, text) for start, end, text in times]


def _samples(av: Any, path: Path) -> Iterator[NDArray[np.float32]]:
    too_long = NetcogError(f"{path} lasts over {MOST_MINUTES} minutes, the limit. Cut it up.")
    resampler, count = av.AudioResampler("flt", "mono", _SAMPLES_A_SECOND), 0
    with path.open("rb") as file, av.open(file, options={"format_whitelist": _CONTAINERS}) as media:
        if (media.duration or 0) > MOST_MINUTES * 60 * av.time_base:
            raise too_long
        for frame in media.decode(media.streams.audio[0]):
            for part in resampler.resample(frame):
                if (count := count + part.samples) > MOST_MINUTES * 60 * _SAMPLES_A_SECOND:
                    raise too_long
                yield part.to_ndarray()[0]
