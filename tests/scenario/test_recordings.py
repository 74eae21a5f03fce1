"""Subtitles, and recordings through the endpoint or through Whisper itself."""

import pytest

from netcog.scenario.documents import read_document
from netcog.scenario.schema import read_scenario
from support.mock_endpoint import Response

CAP, BAN = "Landlords shall not raise rents.", "Agents must not charge tenants & guests a fee."
SRT = """\
1
00:00:01,000 --> 00:00:03,000
<i>Landlords shall not</i>

2
00:00:03,000 --> 00:00:04,000
[music] raise rents.

3
01:02:03,500 --> 01:02:06,000
Agents must not charge
tenants & guests a fee.
"""
VTT = """\
WEBVTT - a title

STYLE
::cue { color: red }

opening
00:01.000 --> 00:03.000 align:start
Landlords<00:00:01.500><c> shall not</c>

NOTE Nobody shall read this.

00:03.000 --> 00:04.000
Landlords shall not
raise rents.

the second
01:02:03.500 --> 01:02:06.000
Agents must not charge tenants &amp; guests a fee.
"""


@pytest.mark.parametrize(("name", "text"), [("a.SRT", SRT), ("a.vtt", VTT)])
def test_subtitles_are_sentences_with_their_times(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    document = read_document(tmp_path / name)
    found = [(one.text, document.source_of([one])) for one in document.passages]
    assert found == [(CAP, f"{name}, at 0:00:01"), (BAN, f"{name}, at 1:02:03")]


def test_the_endpoint_hears_a_recording_once(cli, endpoint, tmp_path):
    (clip := tmp_path / "talk.mp4").write_bytes(b"sound")
    command = ("scenario", clip, "--out", tmp_path, "--transcriber", "openai:whisper")
    endpoint.respond = lambda call: Response({"text": CAP})
    assert "no times" in cli(*command).err
    endpoint.respond = lambda call: Response({"segments": [{"start": 75, "end": 80, "text": CAP}]})
    assert "by the minute" in cli(*command, "--max-cost", 1).err
    assert "pictures are not read" in cli(*command).err
    assert cli(*command, "--max-cost", 1).code == 0
    (provision,) = read_scenario(tmp_path / "talk.scenario.toml", needs_stakes=False).provision
    assert (provision.text, provision.source) == (CAP, "talk.mp4, at 0:01:15")
    assert [(call.path, "verbose_json" in call.body["form"]) for call in endpoint.calls] == [
        ("/v1/audio/transcriptions", True)
    ] * 2
    with clip.open("wb") as file:
        file.truncate(26_000_000)
    assert "the limit for openai:whisper is 25 MB" in cli(*command).err


def test_no_word_or_sign_of_a_cue_is_taken_for_markup(tmp_path):
    (path := tmp_path / "a.srt").write_text(
        "1\n00:00:01,000 --> 00:00:03,000\nNOTE IT FELL TO\n-5.\n"
    )
    assert [one.text for one in read_document(path).passages] == ["NOTE IT FELL TO -5."]
