import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import suppress
from functools import cache, partial

import pytest
import typer.main
from hypothesis import settings

from netcog.cli import experimenting
from netcog.cli.main import main
from netcog.core import loading, registry
from netcog.store import schema
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage, user_assets
from netcog.survey.runner import survey_run
from netcog.town.sources.bases import load_base
from support.figures import skip_painting
from support.minds import SpyMind, StandIn
from support.mock_endpoint import KEY, MockEndpoint
from support.runs import N15, Outcome

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one process, and the slowest groups go first."""

    def group_of(item):
        if item.path.parent.name == "site":
            return "site"
        return "two_days" if "two_days" in item.fixturenames else item.path.stem

    # What is left ends with the short files of tests/town, so the two processes finish together.
    slowest = [
        *(
            "site",
            "test_kills",
            "test_claims",
            "test_real_server",
            "test_publishing",
            "test_guide",
            "test_scale_out",
            "test_running",
            "test_known_answers",
        ),
        *("test_recording", "test_determinism", "test_what_if", "test_waves"),
    ]
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    items.sort(key=lambda item: [*slowest, group_of(item)].index(group_of(item)))


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_is_heard():
    """A shell's background job ignores it, and so would every command that a test starts."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def no_real_endpoint():
    """No test may see a developer's own key, server or settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "NETCOG_SETTINGS", "NETCOG_ASSETS"):
            patch.delenv(name, raising=False)
        patch.setenv("NETCOG_SMALLVILLE_UTILS", os.devnull)
        yield


@pytest.fixture(autouse=True, scope="session")
def built_once(no_real_endpoint):
    """A user's process builds one parser and reads one bundled town. Ours would do hundreds."""
    usual_assets = user_assets()
    bundled = cache(lambda name: load_base(name, usual_assets))

    def load(name, assets):
        return bundled(name) if assets == usual_assets else load_base(name, assets)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        patch.setattr("netcog.store.creation.load_base", load)
        yield


@pytest.fixture(autouse=True, scope="session")
def no_waiting_for_the_disk():
    """Syncing guards against a power cut alone, which no test makes. Child processes still sync."""
    connect = schema._connect

    def unsynced(path, options):
        connection = connect(path, options)
        with suppress(sqlite3.DatabaseError):  # A damaged file is for the caller to find.
            connection.execute("PRAGMA synchronous = OFF")
        return connection

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schema, "_connect", unsynced)
        yield


@pytest.fixture
def endpoint(monkeypatch):
    """A mock server on loopback, which `openai:` minds are pointed at."""
    with MockEndpoint() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        # It speaks plain HTTP, and each client would otherwise read all these certificates.
        for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr("netcog.minds.llm.caller.FIRST_WAIT_SECONDS", 0.002)
        yield server


@pytest.fixture
def storage(tmp_path, monkeypatch):
    """Empty storage, which commands and child processes use too."""
    monkeypatch.setenv("NETCOG_STORAGE", str(tmp_path / "storage"))
    return Storage.at()


@pytest.fixture
def assets(tmp_path, monkeypatch):
    """An empty folder for the user's own towns, which commands and child processes use too."""
    monkeypatch.setenv("NETCOG_ASSETS", str(folder := tmp_path / "assets"))
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
def morning_storage(tmp_path_factory):
    """Holds `morning`: 15 agents at step 1800, with the wave `pre`. Not to be changed."""
    storage = Storage.at(tmp_path_factory.mktemp("morning"))
    start_run(storage, "morning", N15, seed=1)
    with LiveRun(storage, "morning") as run:
        run.advance(1800)
    survey_run(storage, "morning", "pre")
    return storage


@pytest.fixture
def morning_file(morning_storage):
    with RunFile.open(morning_storage.folder_of("morning")) as file:
        yield file


@pytest.fixture
def morning(storage, morning_storage):
    """Storage with a copy of `morning` that a test may change."""
    shutil.copytree(morning_storage.folder_of("morning"), storage.root / "morning")
    return storage


@pytest.fixture(scope="session")
def two_days(tmp_path_factory):
    """A run of two days, and every question that its mind was asked."""
    storage = Storage.at(tmp_path_factory.mktemp("two_days"))
    start_run(storage, "days", N15, seed=2)
    spy = SpyMind()
    with LiveRun(storage, "days", StandIn(spy)) as run:
        run.advance(2 * 8640)
        yield run, spy.questions


@pytest.fixture
def cli(storage, capsys):
    """Run the `netcog` command in this process."""

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def tables_only(monkeypatch):
    """Drawing takes far longer than these experiments do."""
    quick = partial(experimenting.run_experiment, with_report=False)
    monkeypatch.setattr(experimenting, "run_experiment", quick)


@pytest.fixture
def unpainted(monkeypatch):
    skip_painting(monkeypatch)


@pytest.fixture
def scheduler():
    """On loopback, in this process, and with no workers yet."""
    distributed = pytest.importorskip("distributed", reason="the extra 'cluster' is not installed")
    on_loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    plain = {"n_workers": 0, "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(**plain, **on_loopback) as idle:
        yield idle


@pytest.fixture
def workers(scheduler, tmp_path):
    """Two processes, which have no key and no storage of ours."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI", "NETCOG"))}
    command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address]
    command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command += ["--no-nanny", "--nthreads", "1", "--local-directory"]
    started = [
        subprocess.Popen(
            [*command, tmp_path / name], env=environment, cwd=tmp_path, stderr=subprocess.DEVNULL
        )
        for name in "ab"
    ]
    yield started
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(autouse=True)
def no_plugins_left_over():
    """A plug-in stays registered for the life of its process."""
    yield
    for module in {one.target.__module__ for one in registry.plugins()}:
        registry.forget(module)
    loading._files.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With `--no-skips`, missing data, browser or server fails. Only PyTorch may be missing."""
    report = yield
    is_forbidden = report.skipped and item.config.getoption("no_skips")
    if is_forbidden and not item.path.name.startswith("test_local_"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped. {report.longrepr[2]}"
    return report
