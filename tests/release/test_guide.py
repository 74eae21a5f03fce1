"""The guide's commands work when typed in order, and print what the guide shows."""

import html
import re
import shlex
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from support.runs import ROOT

GUIDE = ROOT / "docs" / "guide"

NOT_RUN = {
    "python -m venv .venv && source .venv/bin/activate",
    "pip install -e .",
    "netcog serve",
    "export OPENAI_API_KEY=...",  # The `endpoint` fixture sets this one and the next.
    "export OPENAI_BASE_URL=http://127.0.0.1:8080/v1",
}

# These take minutes at full size. What they print is therefore not compared with the guide.
SHRUNK = {
    "netcog demo": "--replicates 1",
    "netcog scenario charge.scenario.toml --run": "--replicates 1 --agents 5",
}


def pages_in_order():
    names = re.findall(r"^\| \d\. \[.*?\]\((.*?)\)", text_of(GUIDE / "README.md"), re.MULTILINE)
    return [GUIDE / name for name in names]


def text_of(page):
    return page.read_text(encoding="utf-8")


def commands_in(block):
    """Each command of a shell block, with the output that is shown under it."""
    text = re.sub(r" \\\n +", " ", block.content)
    if block.info == "sh":
        return [(line, "") for line in text.splitlines()]
    before, *entries = re.split(r"^\$ ", text, flags=re.MULTILINE)
    assert before == ""
    return [tuple(entry.split("\n", 1)) for entry in entries]


def steps_of(page):
    """What the reader does, as (kind, subject, text). A block of no known kind is an error."""
    paragraph, is_quoted = "", False
    for token in MarkdownIt().parse(text_of(page)):
        if token.tag == "blockquote":
            is_quoted = token.type == "blockquote_open"
        elif token.type == "inline":
            paragraph = token.content
            if is_quoted:
                yield "quote", page.name, paragraph.replace("**", "")
        elif token.type in ("fence", "code_block"):
            if token.info in ("sh", "console"):
                yield from (("command", *entry) for entry in commands_in(token))
            elif token.info == "python":
                yield "python", page.name, token.content
            else:
                name = re.search(r"Save this as `(.+?)`", paragraph)
                assert name, f"{page.name} has a block that is neither run nor saved"
                yield "file", name[1], token.content


def shows(shown, actual):
    """Whether the parts between the cuts (`...`) come in that order. Spacing is ignored."""
    rest = " ".join(actual.split())
    for part in shown.split("..."):
        if part := " ".join(part.split()):
            _, found, rest = rest.partition(part)
            if not found:
                return False
    return True


def words_of(report):
    return html.unescape(re.sub(r"<[^>]+>", " ", text_of(report)))


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A working folder with the parts of a clone that the guide names."""
    assets = tmp_path / "environment" / "frontend_server" / "static_dirs" / "assets"
    assets.mkdir(parents=True)
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.setenv("NETCOG_ASSETS", str(assets))
    monkeypatch.chdir(tmp_path)


def run_command(cli, command, shown):
    program, *arguments = shlex.split(f"{command} {SHRUNK.get(command, '')}")
    if program == "cp":
        _, source, folder = arguments
        shutil.copytree(source, Path(folder) / Path(source).name)
        return
    assert program == "netcog", f"Run this, or add it to NOT_RUN: {command}"
    if arguments[0] in ("demo", "experiment") or "--run" in arguments:
        arguments += [] if "--recorded" in arguments else ["--jobs", "1"]
    code, out, err = cli(*arguments)
    assert code == 0, f"{command}\n{out}{err}"
    assert command in SHRUNK or shows(shown, err + out), f"{command}\n{err}{out}"


@pytest.mark.usefixtures("clone", "unpainted", "endpoint")
def test_a_reader_can_follow_the_guide(cli, storage):
    for page in pages_in_order():
        for kind, subject, text in steps_of(page):
            if kind == "file":
                Path(subject).write_text(text, encoding="utf-8")
            elif kind == "python":
                exec(compile(text, subject, "exec"), {})
            elif kind == "quote":
                assert shows(text, words_of(storage.root / "study/survey/report.html")), text
            elif subject not in NOT_RUN:
                run_command(cli, subject, text)


def test_the_index_numbers_every_page():
    assert set(pages_in_order()) == set(GUIDE.glob("*.md")) - {GUIDE / "README.md"}


def test_every_exception_is_a_command_of_the_guide():
    subjects = {subject for page in pages_in_order() for _, subject, _ in steps_of(page)}
    assert {*NOT_RUN, *SHRUNK} - subjects == set()


def test_the_readme_and_the_guide_stay_short():
    assert len(text_of(ROOT / "README.md").split()) < 800
    assert sum(len(text_of(page).split()) for page in GUIDE.glob("*.md")) < 7000
