import os
import shutil
from dataclasses import replace

import django
import pytest
from django.test import Client
from django.test.utils import setup_test_environment

import netcog
from netcog.engine.config import Config
from netcog.minds.factory import MindFactory
from netcog.store.new_runs import found_run
from netcog.store.runfile import Lineage
from netcog.store.storage import Storage
from netcog.town.sources.bases import load_base
from support.runs import N8
from support.site import EVIL, chromium, chromium_path, serving, watched_page

os.environ["DJANGO_SETTINGS_MODULE"] = "netcog_web.settings"
django.setup()
setup_test_environment()  # So that responses have their context.


@pytest.fixture(scope="session")
def site_storage(tmp_path_factory, morning_storage):
    """Tests may add runs under names of their own, and change none of these.

    `study`: 15 agents, the wave `pre` at 1800, the hub's isolation, and `post` at 2400.
    `evil`: 8 agents, one of them named `EVIL`, and the wave `pre` at 900.
    """
    storage = Storage.at(tmp_path_factory.mktemp("site"))
    shutil.copytree(morning_storage.folder_of("morning"), storage.root / "study")
    with netcog.open_run("study", storage=storage.root) as run:
        run.shock("isolate-hub")
        run.step(600)
        asked = ["micro_tie_interaction", "micro_tie_recent", "centrality_rank"]
        run.survey("post", instruments=asked)
    town = load_base(N8)
    first, *others = town.residents
    renamed = replace(first, persona=replace(first.persona, name=EVIL, learned=EVIL))
    town = replace(town, residents=(renamed, *others))
    found_run(storage, "evil", town, Config(), Lineage(N8), MindFactory())
    with netcog.open_run("evil", storage=storage.root) as run:
        run.step(900)
        run.survey("pre", instruments="micro_tie_interaction")
    return storage


@pytest.fixture
def client(site_storage, monkeypatch):
    """Requests in this process, with no browser."""
    monkeypatch.setenv("NETCOG_STORAGE", str(site_storage.root))
    return Client(enforce_csrf_checks=True, headers={"host": "localhost"})


@pytest.fixture(scope="session")
def site(site_storage):
    with serving(site_storage.root) as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        pytest.skip("chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, site):
    with watched_page(browser, site) as opened:
        yield opened
