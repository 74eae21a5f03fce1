from dataclasses import replace

import pytest

import netcog
from netcog.minds.llm.calls import estimate_tokens
from netcog.minds.llm.prompting import Prompter
from netcog.minds.settings import MindSettings
from netcog.store.live import LiveRun
from netcog.town.town import Statement
from support.minds import shared_start
from support.mock_endpoint import MIND
from support.runs import N3, hash_of, read_lines


def objects_in(schema):
    if "properties" in schema:
        yield schema
    for part in (*schema.get("properties", {}).values(), *schema.get("anyOf", ())):
        yield from objects_in(part)
    if "items" in schema:
        yield from objects_in(schema["items"])


def test_every_schema_meets_the_strict_rules(morning, endpoint, cli):
    cli("run", "morning", "--steps", 400, "--mind", MIND)
    cli("run", "new", "--from", N3, "--steps", 7, "--mind", MIND)
    cli("survey", "morning", "w", "--respondents", "Mei Lin")
    cli("survey", "morning", "c", "--respondents", "Mei Lin", "--tie-form", "checklist")
    cli("ask", "morning", "Mei Lin", "How are you?")
    assert len({call.kind for call in endpoint.calls}) == 14
    for call in endpoint.calls:
        assert call.body["response_format"]["json_schema"]["strict"] is True
        objects = list(objects_in(call.schema))
        assert objects[0] is call.schema
        assert sum(len(one["properties"]) for one in objects) <= 100
        for one in objects:
            assert (one["required"], one["additionalProperties"]) == (
                list(one["properties"]),
                False,
            )
            # A choice beside "anyOf" would contradict its null, and OpenAI refuses it.
            assert all(len(part) == 1 for part in one["properties"].values() if "anyOf" in part)


def test_prompts_begin_with_what_does_not_change(two_days):
    prompter, texts = Prompter(MindSettings()), {}
    for question in two_days[1][::7]:
        texts.setdefault(question.kind, []).append((question, prompter.task_for(question).text))
    for kind, pairs in texts.items():
        # The focus prompt gives its instruction last, where a small model obeys it.
        shortest = 50 if kind == "focus" else 100
        assert len(shared_start([text for _, text in pairs])) > shortest, kind
        if kind == "break_down":  # It is kept cheap, without the biography.
            continue
        persona = pairs[0][0].persona
        own = [text for question, text in pairs if question.persona == persona]
        assert persona.biography in shared_start(own)


def test_a_speakers_prompt_only_grows_through_a_conversation(two_days):
    prompter, latest, n_compared = Prompter(MindSettings()), {}, 0
    for question in (one for one in two_days[1][:3000] if one.kind == "speak"):
        text, earlier = prompter.task_for(question).text, latest.get(question.persona.name)
        if len(question.lines) >= 2 and len(question.places) == len(earlier[0].places):
            head, marker, rest = earlier[1].partition("You are talking with")
            assert text.startswith(head + marker + rest.partition("\n\n")[0])
            n_compared += 1
        latest[question.persona.name] = question, text
    assert n_compared > 100


@pytest.mark.parametrize("context", [2048, 4096])
def test_prompts_fit_the_context_however_long_the_memories(two_days, context):
    prompter = Prompter(MindSettings(context_tokens=context))
    longest = {q.kind: q for q in sorted(two_days[1], key=lambda q: len(q.memories))}
    for question in longest.values():
        wordy = tuple(replace(m, text=m.text + " and so on" * 300) for m in question.memories)
        task = prompter.task_for(replace(question, memories=wordy))
        assert estimate_tokens(task.text) + task.max_tokens < context
        is_shown = wordy and question.kind != "debrief"
        assert not is_shown or "and so on" in task.text or "..." in task.text


def test_a_waves_diagnostics_list_only_the_memories_that_fitted(morning, endpoint, cli):
    with LiveRun(morning, "morning") as run:
        run.plant_history([Statement("Mei Lin", f"{n} {'talk ' * 99}", "test") for n in range(50)])
    flags = ("--mind", MIND, "--respondents", "Mei Lin", "--instruments", "bridge_rank")
    assert cli("survey", "morning", "w", *flags, "--context-tokens", 2048).code == 0
    (line,) = read_lines(morning.survey_dir("morning") / "retrieval_diagnostics_w.jsonl")
    (call,) = endpoint.calls
    assert estimate_tokens(call.prompt) < 2048
    assert 0 < line["n_returned"] == call.prompt.count("\n- ") - 15 < 50


def test_own_prompts_are_kept_with_the_run(storage, endpoint, cli, tmp_path):
    folder = tmp_path / "prompts"
    folder.mkdir()
    (folder / "town_character.txt").write_text("Speak French, {{ name }}.\n")
    cli("run", "run", "--from", N3, "--steps", 50, "--mind", MIND, "--prompts", folder)
    (folder / "town_character.txt").rename(folder / "town_caracter.txt")
    with netcog.open_run("run") as run:
        run.step(400)
    assert all("Speak French" in call.prompt for call in endpoint.calls if call.kind != "Actions")
    assert cli("replay", "run", "--json").json["state_hash"] == hash_of(storage, "run")
    outcome = cli("run", "run", "--steps", 1, "--prompts", folder)
    assert "Did you mean 'town_character.txt'" in outcome.err
