"""The benchmark: what respondents with known abilities score, and taking it through a server."""

import json
import random
from hashlib import sha256

import pytest

from analysis.folders import text_of_page
from netcog.bench import stimuli
from netcog.bench.leaderboard import Leaderboard
from netcog.bench.scores import OVERALL, Scores, separation
from netcog.bench.stimuli import ABILITIES, frozen_stimuli
from netcog.bench.taking import MOST_CALLS, MOST_QUICK_CALLS, stand_in_answers
from netcog.minds.llm.prompting import survey_task
from support.mock_endpoint import MIND, chat

PRICES = ("--price-in", 1, "--price-out", 1)


def answers_by(rule):
    respondents = frozen_stimuli().respondents
    return {item.id: float(rule(one, item)) for one in respondents for item in one.items}


def values(answers):
    return {key: Scores(answers).of(key).value for key in ABILITIES}


def mentions(respondent, name):
    return sum(name in memory.text for memory in respondent.memories)


def test_what_a_model_is_sent_is_frozen():
    """If this fails, undo the change, or make a new version of the benchmark."""
    digest = sha256(stimuli.FILE.read_bytes())
    for by_probability in (False, True):
        for _, question in frozen_stimuli().questions(
            is_quick=False, by_probability=by_probability
        ):
            task = survey_task(question)
            digest.update(f"{question.key}{task.text}{json.dumps(task.schema)}".encode())
    assert (stimuli.VERSION, digest.hexdigest()[:16]) == (1, "446b40b5fc0611d0")


def test_it_fits_its_limits_and_every_town_is_balanced():
    quick, full = (stand_in_answers("oracle", is_quick=one) for one in (True, False))
    assert len(quick) == 142 <= MOST_QUICK_CALLS
    assert len(full) == 548 <= MOST_CALLS
    assert quick.keys() < full.keys()
    assert sum(full.values()) == (len(full) - 2 * 24) / 2  # The probes of closure are all false.
    assert len(Scores(full).by_town(OVERALL)) == 24


def test_the_oracle_scores_1_and_has_no_bias(cli):
    found = cli("bench", "--mind", "oracle", "--json").json
    assert {one["value"] for one in found["scores"].values()} == {1}
    assert {one["value"] for one in found["biases"].values()} == {0}
    assert found["third_party"]["hit_rate"]["value"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("mind", "abilities"),
    [("ego", {"own_ties"}), ("exposed", ABILITIES.keys() - {"inferred_ties"}), ("echo", set())],
)
def test_a_stand_in_earns_just_its_abilities(mind, abilities):
    found = values(stand_in_answers(mind, is_quick=False))
    assert found == {key: key in abilities for key in ABILITIES}


def test_shortcuts_do_not_earn_what_they_lack():
    familiar = values(answers_by(lambda one, item: sum(mentions(one, n) for n in item.names) / 99))
    assert (familiar["exposed_ties"], familiar["groups"]) == (0, 0)

    both_named = answers_by(lambda one, item: all(mentions(one, name) for name in item.names))
    assert (values(both_named)["exposed_ties"], values(both_named)["groups"]) == (0, 0)
    assert [Scores(both_named).biases()[key].value for key in ("ego", "closure")] == [0, 0]

    def is_remembered(one, item):
        return any(all(name in memory.text for name in item.names) for memory in one.memories)

    blind_to_time = values(answers_by(is_remembered))
    assert (blind_to_time["exposed_ties"], blind_to_time["updating"]) == (1, 0)
    counting = values(answers_by(lambda x, i: mentions(x, i.names[0]) > mentions(x, i.names[1])))
    assert counting["centrality"] == 1
    assert counting["bridging"] <= 0


def test_inference_can_be_earned_from_the_prompt_alone():
    def share_a_workplace(_, item):
        places = [line.partition(" at ")[2].split(",")[0] for line in item.text.splitlines()[:2]]
        return len(places) == 2 and places[0] == places[1]

    assert Scores(answers_by(share_a_workplace)).of("inferred_ties").low > 0


def test_random_respondents_are_at_chance_and_the_intervals_are_honest(cli):
    overall = cli("bench", "--mind", "random", "--json").json["scores"][OVERALL]
    assert overall["low"] < 0 < overall["high"]
    dice, quick = random.Random(0), stand_in_answers("echo", is_quick=True)
    draws = [Scores({id_: dice.random() for id_ in quick}).of(OVERALL) for _ in range(300)]
    assert sum(not one.low <= 0 <= one.high for one in draws) <= 0.06 * len(draws)


def test_each_bias_is_found_where_it_is_planted():
    def biases(invents):
        answers = answers_by(
            lambda one, item: item.exposed or (not item.truth and invents(one, item))
        )
        return {key: one.value for key, one in Scores(answers).biases().items()}

    boaster = biases(lambda one, item: one.name in item.names)
    assert (boaster["ego"], boaster["closure"], boaster["density"]) == (1, 0, 1 / 5)
    assert biases(lambda _, item: item.has_common_neighbour)["closure"] == 1
    assert biases(lambda *_: True) == {"density": 1, "ego": 0, "closure": 0}


def test_separation_by_hand():
    yes, no = (
        next(one for one in frozen_stimuli().respondents[0].items if one.truth == side)
        for side in (True, False)
    )
    assert separation([(yes, 0.9), (yes, 0.2), (no, 0.2), (no, 0.5)]) == (1 + 1 + 0 - 1) / 4
    assert separation([(yes, 1)]) is None


def test_a_model_is_estimated_capped_and_resumed_without_paying_twice(cli, endpoint, storage):
    command = ("bench", "--mind", MIND, "--quick", *PRICES)
    assert cli(*command, "--estimate", "--json").json["total"]["calls"] == 142
    assert (endpoint.calls, storage.root.exists()) == ([], False)

    stopped = cli(*command, "--max-cost", 0.02)
    assert (stopped.code, "The same command goes on" in stopped.err) == (1, True)
    n_paid = len(endpoint.calls)
    assert 0 < n_paid <= 0.02 / 550e-6
    assert cli(*command, "--estimate", "--json").json["total"]["calls"] == 142 - n_paid

    found = cli(*command, "--json").json
    assert found["model_calls"] == len(endpoint.calls) == 142
    assert {call.body["temperature"] for call in endpoint.calls} == {0}
    card = text_of_page(storage.root / "bench-openai-mock/quick-card.html")
    assert all(one in card for one in ("Chance", "ego", "exposed", "rules", "21 managers"))


def test_unusable_replies_are_missing_and_cannot_pass_the_limit_of_calls(cli, endpoint):
    endpoint.respond = lambda call: chat("?") if "same group" in call.prompt else call.answer()
    command = ("bench", "--mind", MIND, "--quick")
    assert (cli(*command).code, len(endpoint.calls)) == (1, MOST_QUICK_CALLS)
    found = cli(*command, "--json").json
    assert found["n_failed"] == 12
    assert (found["scores"]["groups"]["value"], found["scores"][OVERALL]["value"]) == (None, None)


def test_a_bare_word_is_an_answer(cli, endpoint):
    endpoint.respond = lambda call: chat("Yes." if "same group" in call.prompt else "no")
    found = cli("bench", "--mind", MIND, "--quick", "--json").json
    assert (found["n_failed"], found["model_calls"]) == (0, 142)
    assert "were used again" in cli("bench", "--mind", MIND, "--quick").err


@pytest.mark.usefixtures("unpainted")
def test_results_are_ranked_and_tested_against_each_other(cli, storage):
    for mind in ("ego", "oracle", "echo"):
        cli("bench", "--mind", mind)
    found = cli("bench", "bench-ego", "bench-oracle", storage.root / "bench-echo", "--json").json
    ranking = [row["label"] for row in found["scores"] if row["measure"] == OVERALL]
    assert ranking == ["oracle", "exposed", "ego", "echo"]
    first = found["tests"][0]
    assert (first["mind"], first["against"], first["n_towns"]) == ("oracle", "ego", 24)
    assert (first["estimate"], first["p_holm"]) == pytest.approx((6 / 7, 3 * 2 / 2**24))
    assert (storage.root / "leaderboard/leaderboard.png").exists()


def test_unlike_results_are_put_on_one_footing(cli, endpoint, storage, tmp_path):
    cli("bench", "--mind", "oracle", "--out", tmp_path / "full")
    for how in ("words", "probabilities"):
        cli("bench", "--mind", MIND, "--quick", f"--{how}", "--out", tmp_path / how)
    board = Leaderboard([tmp_path / name for name in ("full", "words", "probabilities")])
    assert {one.n_questions for one in board.scores.values()} == {142}
    assert "all answers count as yes or no" in " ".join(board.notes)
    assert {MIND, f"{MIND} (2)"} < board.scores.keys()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bench_version": 2}, "Their scores cannot be compared"),
        ({"bench_version": None}, "is not a result"),
        ({"answers": {"t01a-01": 1}}, "is damaged at 'answers."),
        ({"answers": {"t01a-01": 7}}, "is damaged at 'answers.t01a-01'"),
    ],
)
def test_another_version_or_a_damaged_result_is_refused(cli, storage, change, message):
    cli("bench", "--mind", "ego", "--quick")
    path = storage.root / "bench-ego/quick-result.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    refused = cli("bench", path)
    assert (refused.code, message in refused.err) == (1, True)
