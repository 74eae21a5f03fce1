"""Build the wheel from the sdist, install it in a new environment, and use it outside the checkout.

It needs only `uv` in the Python that runs it. Dependencies are held to uv.lock, so they come from
uv's cache, but only those that the wheel declares are installed.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import urllib.request
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
UV = (sys.executable, "-m", "uv", "--quiet")
BESIDE_THE_PACKAGES = {".gitignore", "PKG-INFO", "README.md", "pyproject.toml"}
PRIVATE = re.compile(r"(^|/)(storage|tests|assets)/|(^|/)(utils\.py|\.env)$|\.sqlite")
KEY = re.compile(rb"\bsk-[\w-]{20}|PRIVATE KEY")
RUN = "demo-r01-hub"
PAGES = (
    *("/", "/experiments/demo/", "/files/demo/report.html"),
    *(f"/runs/{RUN}/{page}" for page in ("", "agent/", "perception/", "dashboard/", "results/")),
    f"/api/runs/{RUN}/town/",
)
# A library that is missing from the dependencies may be imported by any module.
IMPORT_ALL = """
import importlib, os, sys, django
os.environ["DJANGO_SETTINGS_MODULE"] = "netcog_web.settings"
django.setup()
for name in sys.argv[1:]:
    assert importlib.import_module(name).__file__.startswith(sys.prefix), name
"""
NEEDS_AN_EXTRA = {"netcog.experiment.execution.cluster"}


def run(*command: object, cwd: Path = ROOT) -> str:
    parts = [str(part) for part in command]
    return subprocess.run(parts, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


def require_none(problem: str, names: set[str]) -> None:
    if names:
        sys.exit(f"{problem}: {', '.join(sorted(names))}")


def package_files() -> dict[str, str]:
    """From each tracked file of the three packages to its name in the wheel."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return {
        path: str(PurePosixPath(path).relative_to(PurePosixPath(package).parent))
        for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
        for path in run("git", "ls-files", package).splitlines()
    }


def check_contents(sdist: Path, wheel: Path, tracked: dict[str, str]) -> None:
    with tarfile.open(sdist) as archive:
        sources = {name.partition("/")[2] for name in archive.getnames()}
    require_none("In the sdist, and not a package's", sources - {*tracked, *BESIDE_THE_PACKAGES})
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name: archive.read(name) for name in archive.namelist()}
    require_none("Missing from the wheel", set(tracked.values()) - shipped.keys())
    private = {name for name, data in shipped.items() if PRIVATE.search(name) or KEY.search(data)}
    require_none("In the wheel, and may be private", private)


def install(wheel: Path, scratch: Path) -> Path:
    """Returns the new environment's folder of commands."""
    locked, commands = scratch / "locked.txt", scratch / "env" / "bin"
    run(*UV, "export", "--locked", "--no-emit-project", "--no-hashes", "--output-file", locked)
    run(*UV, "venv", commands.parent)
    into = ("--python", commands / "python", "--constraint", locked)
    run(*UV, "pip", "install", *into, "--no-config", wheel, cwd=scratch)
    return commands


@contextmanager
def serving(netcog: Path, cwd: Path) -> Iterator[str]:
    command = [str(netcog), "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout and re.search(r"http://[^/]+", server.stdout.readline())
            if not address:
                sys.exit("netcog serve did not start.")
            yield address[0]
        finally:
            server.kill()


def check_site(address: str, shipped: list[str]) -> None:
    static = [name.removeprefix("netcog_web") for name in shipped if "_web/static/" in name]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path in (*PAGES, *static):
        try:
            direct.open(address + path, timeout=60).close()
        except OSError as error:
            sys.exit(f"The installed site failed at {path}: {error}")


def main(scratch: Path) -> None:
    for name in [name for name in os.environ if name.startswith(("NETCOG", "OPENAI", "PYTHON"))]:
        del os.environ[name]

    run(*UV, "build", "--out-dir", scratch)
    [sdist], [wheel] = scratch.glob("*.tar.gz"), scratch.glob("*.whl")
    tracked = package_files()
    check_contents(sdist, wheel, tracked)

    commands, shipped = install(wheel, scratch), list(tracked.values())
    (work := scratch / "work").mkdir()
    sources = (name.removesuffix(".py") for name in shipped if name.endswith(".py"))
    modules = {name.removesuffix("/__init__").replace("/", ".") for name in sources}
    run(commands / "python", "-c", IMPORT_ALL, *sorted(modules - NEEDS_AN_EXTRA), cwd=work)

    run(commands / "netcog", "demo", "--replicates", 1, cwd=work)
    run(commands / "netcog", "demo", "--recorded", cwd=work)
    run(commands / "netcog", "experiment", "teams", "--replicates", 2, cwd=work)
    run(commands / "netcog", "town", "new", "valley", "--agents", 4, cwd=work)
    run(commands / "netcog", "scenario", "--example", "--name", "example", cwd=work)
    plugins = shutil.copytree(ROOT / "examples" / "plugins", scratch / "plugins")
    for kind in ("mind", "retriever", "act", "outcome", "system"):
        run(commands / "netcog", "plugins", "check", plugins / f"{kind}.py", cwd=work)
    made = {"storage/demo/report.html", "assets/valley/cast.toml", "example.scenario.toml"}
    made |= {"storage/recorded/report.html", "storage/teams/report.html"}
    require_none("Not in the working folder", {path for path in made if not (work / path).exists()})
    with serving(commands / "netcog", work) as address:
        check_site(address, shipped)
    print(f"{wheel.name} has all {len(shipped)} files, and its demo, site and plug-ins work.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
