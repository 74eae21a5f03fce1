"""The economy: its accounts, its levers, and what reaches the town through them."""

import json
import re
import shutil
from collections import Counter
from itertools import pairwise
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netcog
from netcog.contrib.economy import questions
from netcog.contrib.economy.books import COUNCIL, OUTSIDE, Business, Job, Person, Rule
from netcog.contrib.economy.system import Economy
from netcog.contrib.inequality import gini
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from support.mock_endpoint import MIND, chat
from support.runs import N3, N8, hash_of, query, read_rows, talks_of

DAY, EVENING = 8640, 5100
ON = {"town": {"economy": True, "break_down": False}}
CAFE = "Hobbs Cafe"


def books_of(run):
    return run._writer().world.systems.running["economy"]


def logged(storage, name, what):
    rows = query(storage, name, "SELECT agent, data FROM events WHERE kind = 'logged'")
    found = ((agent, json.loads(data)) for agent, data in rows)
    return [{"agent": agent, **one["details"]} for agent, one in found if one["what"] == what]


def total(payments, why, **ends):
    same = (one for one in payments if one["why"] == why and ends.items() <= one.items())
    return sum(one["cents"] for one in same)


_LEVERS = st.fixed_dictionaries(
    {
        "which": st.sampled_from(["minimum_wage", "tax", "charge", "subsidy", "transfer"]),
        "amount": st.floats(0.01, 100) | st.just(100.0),
        "on": st.sampled_from(["", "businesses", CAFE, "Maria Lopez"]),
        "per": st.sampled_from(["day", "month", "once"]),
    }
).map(lambda one: one | {"per": None} if one["which"] in ("tax", "minimum_wage") else one)
_BREAKS = st.sampled_from(["none", "fork", "kill"])


@settings(max_examples=6)
@given(st.lists(st.tuples(_LEVERS, _BREAKS, st.integers(1700, 2600)), min_size=3, max_size=3))
def test_money_is_conserved_at_every_step_through_levers_kills_and_forks(stages):
    poor = {"town": ON["town"] | {"economy.reserve_days": 0.2, "economy.savings_days": 0.2}}
    with TemporaryDirectory() as folder:
        storage, name = Storage.at(folder), "r0"
        netcog.start_run(name, N3, storage=folder, settings=poor).close()
        for number, (lever, break_, steps) in enumerate(stages, start=1):
            with netcog.open_run(name, storage=folder) as run:
                run.act("lever", **lever)
                live, start = run._writer(), run.status()["step"]

                def check(live=live, copy_at=start + steps - 9, number=number, break_=break_):
                    economy = live.world.systems.running["economy"]
                    held = economy.balances
                    assert (sum(held.values()), {*map(type, held.values())} | {int}) == (0, {int})
                    assert all(held[one] >= 0 for one in held.keys() - {COUNCIL, OUTSIDE})
                    if break_ == "kill" and live.world.state.step == copy_at:
                        # The files as they lie in the middle of a run are what a kill leaves.
                        shutil.copytree(storage.folder_of(live.name), storage.root / f"r{number}")

                live.advance(steps, check)
            if break_ == "fork":
                netcog.start_run(
                    f"r{number}", f"{name}@{start + steps - 50}", storage=folder
                ).close()
            name = name if break_ == "none" else f"r{number}"
        with netcog.open_run(name, storage=folder) as run:
            run.step(EVENING + 1 - min(run.status()["step"], EVENING))
            balances = books_of(run).balances
        from_the_log = Counter()
        for one in logged(storage, name, "payments"):
            from_the_log.update({one["payee"]: one["cents"], one["payer"]: -one["cents"]})
        assert dict(from_the_log) == balances
        assert len(balances) > 3


@pytest.fixture(scope="module")
def noon(tmp_path_factory):
    storage = Storage.at(tmp_path_factory.mktemp("economy"))
    with netcog.start_run("noon", N8, storage=storage.root, settings=ON) as run:
        run.step(1440)
    return storage


def evening_after(storage, name, *levers):
    with netcog.start_run(name, "noon", storage=storage.root) as run:
        for lever in levers:
            run.act("lever", **lever)
        run.step(EVENING - 1440)
        return logged(storage, name, "payments"), run._writer().world.state.measures["economy"]


def test_a_business_is_paid_by_those_who_really_came(noon):
    payments, _ = evening_after(noon, "plain")
    came = Counter()
    with RunFile.open(noon.folder_of("plain")) as file:
        for name in set(file.town.roster) - {"Isabella Rodriguez"}:
            tiles = (eventlog.tile_at(file, name, step) for step in range(60, EVENING + 1, 60))
            inside = [False, *(CAFE in file.town.map.room_at(tile) for tile in tiles)]
            came[name] = sum(now and not before for before, now in pairwise(inside))
    visits = [one for one in payments if (one["why"], one["payee"]) == ("visit", CAFE)]
    assert Counter(one["agent"] for one in visits) == +came != Counter()
    assert {one["cents"] for one in visits} == {600}


def test_each_lever_moves_what_it_says(noon):
    levers = (
        {"which": "tax", "amount": 10, "on": "maria lopez"},
        {"which": "charge", "amount": 70, "on": CAFE, "per": "week"},
        {"which": "subsidy", "amount": 5, "on": CAFE, "per": "once"},
        {"which": "transfer", "amount": 9},
        {"which": "transfer", "amount": 60, "per": "month"},  # It replaces the one before.
        *[{"which": "transfer", "amount": 1, "on": "all", "per": "once"}] * 2,
    )
    payments, measures = evening_after(noon, "levers", *levers)
    assert total(payments, "taxes and charges", agent="Maria Lopez") == 700
    assert total(payments, "taxes and charges", payer=CAFE) == 1000
    assert (total(payments, "grants", payee=CAFE), total(payments, "grants")) == (
        500,
        500 + 8 * 400,
    )
    assert measures["council_balance"] == (700 + 1000 - 500 - 3200) / 100


def test_a_ruinous_charge_closes_a_business_and_the_ties_made_there_lapse(noon):
    _, measures = evening_after(noon, "ruin", {"which": "charge", "amount": 10**5, "on": CAFE})
    evening_after(noon, "spared")
    assert (measures["unemployment"], measures["business_survival"] < 1) == (1, True)
    talks = {}
    for name in ("ruin", "spared"):
        with netcog.open_run(name, storage=noon.root) as run:
            run.step(DAY)
            if name == "ruin":
                world, (story,) = run._writer().world, run.news()
        talks[name] = [one for one in talks_of(noon, name) if one.step > EVENING]
    pairs = {name: {pair for one in own for pair in one.pairs} for name, own in talks.items()}
    made_there = {pair for one in talks["spared"] if CAFE in one.address for pair in one.pairs}
    assert not [one for one in talks["ruin"] if CAFE in one.address]
    assert len(made_there - pairs["ruin"]) > len(made_there) / 2
    assert story["text"] == f"{CAFE} has gone bankrupt, and has closed for good."
    owner = world.residents["Isabella Rodriguez"].persona
    assert (owner.job, [one for one in owner.routine if one.fixed]) == ("out of work", [])
    assert world.state.agents[owner.name].opinion.mood == -0.5
    assert "You lost your job" in " ".join(one.text for one in world.streams[owner.name].memories)
    heard = (one.heard.get(story["label"]) for one in world.present)
    assert [one for one in heard if one and one.source], "It travels by talk."
    assert netcog.open_run("ruin", storage=noon.root).status()["closed"]


def test_a_changed_routine_survives_a_save(noon):
    for name, pieces in (("whole", [5000]), ("pieces", [3000, 2000])):
        evening_after(noon, name, {"which": "charge", "amount": 10**5, "on": CAFE})
        for steps in pieces:
            with netcog.open_run(name, storage=noon.root) as run:
                run.step(steps)
    assert hash_of(noon, "whole") == hash_of(noon, "pieces")


def _firm(profit, cash, price=100, floor=0):
    jobs = [Job("Ann", 2000, []), Job("Bo", 1000, [])]
    firm = Business("Ann", 0, 0, 1.5, 10_000, 3, jobs, price, sales=5000, profit=profit)
    people = {name: Person("home", "", 1000, True, []) for name in ("Ann", "Bo", "Cy")}
    rules = [Rule("minimum_wage", floor, "day", dict.fromkeys(people))]
    books = Economy(balances={"Mill": cash}, businesses={"Mill": firm}, people=people, rules=rules)
    return questions.for_owner(books, "Mill", firm, ["Cy"])


def test_an_owner_raises_prices_first_and_lays_off_only_whoever_costs_more_than_they_bring():
    assert _firm(-1, 9000, floor=20).by_rule == "raise prices"
    assert _firm(-1, 9000, price=110, floor=20).by_rule == "lay off Bo"
    assert _firm(-1, 9000, price=110).by_rule == "raise prices"
    assert _firm(900, 10_000).by_rule == "hire Cy"
    assert _firm(900, 10_000, floor=20).by_rule == "change nothing"
    assert _firm(900, 10_000, price=110, floor=20).by_rule == "cut prices"
    assert "Laying off Bo would earn you $5 an hour." in _firm(0, 0, floor=20).prompt


def test_someone_who_is_laid_off_stays_away_and_goes_back_when_hired(storage, assets, cli):
    assert cli("town", "new", "mill", "--agents", 6).code == 0
    quick = {"town": ON["town"] | {"economy.search_days": 1}}
    with netcog.start_run("jobs", "mill", settings=quick) as run:
        run.act("lever", which="minimum_wage", amount=45)
        run.step(EVENING + DAY + 300)
        (ended, *_), measures = logged(storage, "jobs", "jobs"), run._writer().world.state.measures
        assert measures["economy"]["unemployment"] > 0
        run.act("lever", which="minimum_wage", amount=0)
        run.act("lever", which="subsidy", amount=10**4, per="once")
        run.step(2 * DAY)
        assert run._writer().world.state.measures["economy"]["unemployment"] == 0
    name, payments = ended["agent"], logged(storage, "jobs", "payments")
    days = [
        one["why"]
        for one in payments
        if one["agent"] == name and one["why"] in ("wages", "benefit")
    ]
    assert days == ["wages", "wages", "benefit", "wages"]


def test_an_economy_that_is_switched_on_by_day_begins_that_night(storage):
    with netcog.start_run("late", N3) as run:
        run.step(4900)
    with netcog.open_run("late", settings=ON) as run:
        run.step(200)
        assert {one["why"] for one in logged(storage, "late", "payments")} == {"opening"}


def test_gini():
    assert (gini([1, 1]), gini([0, 0, 0, 4]), gini([0]), gini([])) == (0, 0.75, None, None)


def test_a_model_chooses_among_the_options_and_its_fallback_changes_nothing(
    noon, cli, endpoint, storage
):
    shutil.copytree(noon.folder_of("noon"), storage.root / "noon")
    assert cli("run", "noon", "--steps", 5035 - 1440).code == 0
    usual = endpoint.respond

    def respond(call):
        if f"You own {CAFE}." in call.prompt:
            return chat('{"answer": "cut prices"}')
        return chat('{"answer": "burn it down"}') if "You own" in call.prompt else usual(call)

    endpoint.respond = respond
    assert cli("run", "noon", "--steps", 12, "--mind", MIND, "--max-fallback-share", 1).code == 0
    choices = {one["account"]: one["choice"] for one in logged(storage, "noon", "choices")}
    assert (choices.pop(CAFE), {*choices.values()}) == ("cut prices", {"change nothing"})


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["charge", "5", "--on", "Cafe"], "is on 'Cafe'.*Hobbs Cafe"),
        (["tax", "101"], "from 0 to 100"),
        (["charge", "nan"], "amount"),
        (["minimum_wage", "600", "--per", "week"], "for an hour"),
        (["tax", "10", "--per", "once"], "has no period"),
        (["charge", "0"], "no charge on everyone to lift"),
        (["toll", "5"], "minimum_wage"),
    ],
)
def test_a_lever_that_cannot_be_applied_is_refused(cli, storage, words, problem):
    cli("run", "town", "--from", N3, "--steps", 0, "--set", "economy=true")
    outcome = cli("act", "town", "lever", *words)
    assert outcome.code == 1
    assert re.search(problem, " ".join(outcome.err.split()))


_SCENARIO = """
title = "Fair Start"
[[group]]
name = "Young people"
share = 1
[[group]]
name = "Old people"
share = 1
[[lever]]
kind = "Transfer"
amount = 70
per = "Week"
on = "young people"
"""


def test_a_scenarios_levers_make_who_gains_an_outcome(cli, storage, tmp_path, unpainted):
    (path := tmp_path / "start.scenario.toml").write_text(_SCENARIO)
    assert cli("scenario", path, "--agents", 6, "--replicates", 1).code == 0
    protocol = tmp_path / "start.protocol.toml"
    text = protocol.read_text().replace('"44 hours"', '"11 hours"')
    text = text.replace('"mean_mood"', '"economy_income_of_young_people"')
    protocol.write_text(text.replace("economy = true", ""))
    assert "economy = true" in cli("experiment", protocol).err
    protocol.write_text(text)
    path.write_text(_SCENARIO.replace('"young people"', '"the young"'))
    assert "does not have" in " ".join(cli("experiment", protocol).err.split())
    assert storage.run_names() == []
    path.write_text(_SCENARIO)
    assert (outcome := cli("experiment", protocol, "--name", "start")).code == 0, outcome.err
    effects = {
        row["outcome"]: row["estimate"]
        for row in read_rows(storage.root / "start" / "contrasts.csv")
    }
    assert float(effects["economy_income_of_young_people"]) == pytest.approx(10, abs=3)
    assert float(effects["economy_income_of_old_people"]) == pytest.approx(0, abs=3)
    report = (storage.root / "start" / "report.md").read_text()
    assert "fitted to nothing, and forecast nothing" in report.partition("System: economy")[2]
