"""Doing acts to a run, and seeing how far its news has come."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netcog.cli.options import AsJson, At, Plugins, RunName, default_storage
from netcog_analysis.base.errors import NetcogError

Label = Annotated[str, Option(metavar="WORD", help="Names it in tables.", show_default=False)]


def tell(
    name: RunName,
    words: Annotated[
        list[str],
        Argument(metavar="[NAME]... TEXT", help="Agents or groups, then the news; each in quotes."),
    ],
    everyone: Annotated[bool, Option("--all", help="Tell everyone.")] = False,
    label: Label = "",
    plugin: Plugins = None,
) -> None:
    """Plant a piece of news in one agent, some or all. From there it spreads by talk alone."""
    *names, text = words
    if everyone == bool(names):
        raise NetcogError(
            'Write: tell RUN "NAME" "TEXT", with more names or groups, or --all "TEXT"'
        )
    _do(name, "tell", to=names or None, text=text, label=label)


def gather(
    name: RunName,
    host: Annotated[str, Argument(metavar="HOST", show_default=False)],
    what: Annotated[str, Argument(metavar="WHAT", help="Such as 'a birthday party'.")],
    place: Annotated[str, Option(help="A building, or BUILDING:ROOM.", show_default=False)],
    time: Annotated[str, Option(help="Such as 17:00 or 'day 2 17:00'.", show_default=False)],
    minutes: Annotated[int, Option(help="How long it lasts.")] = 120,
    label: Label = "",
    plugin: Plugins = None,
) -> None:
    """Have an agent hold a gathering. Whoever hears of it is invited."""
    _do(name, "gather", host=host, what=what, place=place, time=time, minutes=minutes, label=label)


def announce(
    name: RunName,
    scenario: Annotated[Path, Argument(metavar="SCENARIO", help="From 'netcog scenario'.")],
    to: Annotated[
        list[str] | None,
        Argument(metavar="[NAME|GROUP]...", help="Default: everyone.", show_default=False),
    ] = None,
    plugin: Plugins = None,
) -> None:
    """Announce a scenario's policy. Those who hear of it take a stance, and pass it on."""
    _do(name, "announce", scenario=scenario, **({"to": to} if to else {}))


def act(
    name: RunName,
    words: Annotated[
        list[str], Argument(metavar="KIND [ARGUMENT]...", help="'netcog plugins' lists the kinds.")
    ],
    plugin: Plugins = None,
) -> None:
    """Do any act to a run, built in or a plug-in's."""
    from netcog.cli import act_reports
    from netcog.store.live import LiveRun

    with LiveRun(default_storage(), name) as run:
        act_reports.do_words(run, words)


def _do(name: str, kind: str, /, **given: object) -> None:
    """Do an act to the named run. `to=None` means everyone."""
    from netcog.cli import act_reports
    from netcog.store.live import LiveRun

    with LiveRun(default_storage(), name) as run:
        everyone = list(run.file.town.roster)
        act_reports.do(
            run, kind, {key: everyone if one is None else one for key, one in given.items()}
        )


def news(
    name: RunName,
    label: Annotated[
        str | None, Argument(metavar="[LABEL]", help="List who knows this one, and from whom.")
    ] = None,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """Show how far each piece of news, gathering and policy has spread."""
    from netcog.cli import act_reports
    from netcog.store.runfile import RunFile

    with RunFile.open(default_storage().folder_of(name)) as file:
        act_reports.show_news(file, label, at, as_json=as_json)
