"""The model's written summary: no figure in it can be the model's own."""

import html
import json
from collections import defaultdict

import pytest

from netcog.experiment.coordinator import run_experiment
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols.reading import Source
from netcog.minds.settings import Choices
from netcog_analysis.base.results import Outputs
from netcog_analysis.present.experiment import report
from support.mock_endpoint import MIND, chat, error
from support.runs import N3

GOOD = "It stood at {first}, against {second}. That is {difference}."
FILLED = (
    "It stood at 1.00 in told, against 0.00 in control. That is +1.00 for told against control."
)
LIES = {
    "It reached 0.87, against {second}.": "it has '0'",
    "It rose by \u00bd.": "it has '\u00bd'",
    "It was Twenty-five points up.": "'twenty' stands for a number",
    "It doubled, to {first}.": "'doubled' stands for a number",
    "It reached {first}%.": "it has '%'",
    "It changed by -{first}.": "joined to a word or a sign",
    "The control reached {first}.": "'control' names an arm",
    "Word of the ferry reached {first}.": "'ferry' names an arm or another outcome",
    "It reached {third}.": "use no placeholders but",
}
EVENTS = [
    {"tell": "The mill has been sold", "to": "all", "label": "mill"},
    {"tell": "The ferry is late", "to": "Maria Lopez", "label": "ferry"},
]
DOCUMENT = {
    "town": N3,
    "survey_minds": [MIND],
    "replicates": 1,
    "burn_in": 0,
    "post_waves": [5],
    "primary_outcome": "knows_mill",
    "arm": {"told": {"event": EVENTS}},
}


@pytest.fixture
def summarise(storage, endpoint, tmp_path, monkeypatch):
    """Runs the experiment, with the model giving these drafts in turn."""
    monkeypatch.setattr(report, "draw_plots", lambda *_: (defaultdict(list), Outputs()))

    def call(*drafts, **flags):
        waiting = iter(drafts)

        def respond(call):
            if call.kind != "Summary":
                return call.answer()
            draft = next(waiting)
            if isinstance(draft, str):
                return chat(json.dumps({"points": [{"test": "T1", "text": draft}]}))
            return draft

        endpoint.respond = respond
        source = Source(tmp_path / "s.toml", DOCUMENT)
        summary = run_experiment(prepare(storage, "s", source, Choices(**flags)))
        assert summary.failed == summary.unfinished == {}
        return summary, html.unescape(summary.read[0].read_text())

    return call


def prompts_of(endpoint):
    return [call.prompt for call in endpoint.calls if call.kind == "Summary"]


def test_a_faulty_draft_is_sent_back_and_a_good_one_is_filled_in_and_paid_for_once(
    summarise, endpoint, monkeypatch
):
    summary, page = summarise("It reached 0.87.", GOOD)
    assert FILLED in page
    assert "0.87" not in page
    assert "could not be used: in point 1, it has '0'" in prompts_of(endpoint)[1]
    assert summary.model_calls == len(endpoint.calls)

    monkeypatch.delenv("OPENAI_API_KEY")
    assert summarise() == (summary, page)
    assert summary.model_calls == len(endpoint.calls)


@pytest.mark.parametrize("lies", [list(LIES)[start : start + 3] for start in (0, 3, 6)])
def test_no_lie_gets_through(summarise, endpoint, lies):
    summary, page = summarise(*lies)
    assert f"There is no summary by {MIND}." in page
    assert "Written by" not in page
    faults = [*prompts_of(endpoint)[1:], summary.findings[-1]]
    assert all(LIES[lie] in fault for lie, fault in zip(lies, faults, strict=True))


def test_a_spent_budget_or_a_failing_server_loses_nothing(summarise, endpoint):
    _, page = summarise(error(401, "Bad key"))
    assert "The same command asks for it again." in page
    assert "First arm</th>" in page
    assert ">1.00</td>" in page

    spent = len(endpoint.calls)
    _, page = summarise(max_calls=spent)
    assert "There is no summary" in page
    assert len(endpoint.calls) == spent
    assert FILLED in summarise(GOOD, max_calls=spent + 1)[1]
