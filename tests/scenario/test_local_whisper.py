"""A real Whisper, on a clip that the test makes."""

import shutil
import subprocess
from importlib.util import find_spec

import pytest

from netcog.scenario.schema import read_scenario


@pytest.mark.skipif(
    not all([*map(find_spec, ("av", "transformers")), *map(shutil.which, ("espeak-ng", "ffmpeg"))]),
    reason="needs the extra 'speech', espeak-ng and ffmpeg",
)
def test_whisper_finds_the_provisions_in_a_spoken_clip(cli, tmp_path):
    spoken = "Good morning. Drivers must pay five pounds a day. "
    spoken += "The weather is fine. Buses shall be free for children."
    sound, clip = tmp_path / "talk.wav", tmp_path / "talk.mp4"
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "135", "-w", sound, spoken], check=True)
    picture = ("-f", "lavfi", "-i", "color=size=64x64:rate=2")
    subprocess.run(["ffmpeg", "-v", "error", *picture, "-i", sound, "-shortest", clip], check=True)
    tiny = ("--out", tmp_path, "--transcriber", "hf:openai/whisper-tiny")
    assert cli("scenario", clip, *tiny).code == 0
    first, second = read_scenario(tmp_path / "talk.scenario.toml", needs_stakes=False).provision
    assert ("must pay" in first.text, "free for children" in second.text) == (True, True)
    assert first.source < second.source < "talk.mp4, at 0:00:20"
    (tmp_path / "list.mp4").write_text(f"ffconcat version 1.0\nfile '{sound.name}'\n")
    assert "no sound that can be read" in cli("scenario", tmp_path / "list.mp4", *tiny).err
