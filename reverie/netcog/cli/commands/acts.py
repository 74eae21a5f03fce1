"""Planting news and gatherings, and seeing how far they have come."""

from typing import Annotated

from typer import Argument, Option

from netcog.cli.options import AsJson, At, RunName, default_storage

Label = Annotated[str, Option(metavar="WORD", help="Names it in tables.", show_default=False)]


def tell(
    name: RunName,
    words: Annotated[
        list[str],
        Argument(metavar="[NAME]... TEXT", help="Agents or groups, then the news; each in quotes."),
    ],
    everyone: Annotated[bool, Option("--all", help="Tell everyone.")] = False,
    label: Label = "",
) -> None:
    """Plant a piece of news in one agent, some or all. From there it spreads by talk alone."""
    from netcog.cli import acting
    from netcog.experiment.typed_acts import telling_of
    from netcog.store.live import LiveRun

    with LiveRun(default_storage(), name) as run:
        acting.tell(run, telling_of(run.file.town, words, everyone=everyone, label=label))


def gather(
    name: RunName,
    host: Annotated[str, Argument(metavar="HOST", show_default=False)],
    what: Annotated[str, Argument(metavar="WHAT", help="Such as 'a birthday party'.")],
    place: Annotated[str, Option(help="A building, or BUILDING:ROOM.", show_default=False)],
    time: Annotated[str, Option(help="Such as 17:00 or 'day 2 17:00'.", show_default=False)],
    minutes: Annotated[int, Option(help="How long it lasts.")] = 120,
    label: Label = "",
) -> None:
    """Have an agent hold a gathering. Whoever hears of it is invited."""
    from netcog.cli import acting
    from netcog.experiment.acts import gathering
    from netcog.store.live import LiveRun

    with LiveRun(default_storage(), name) as run:
        town, now = run.file.town, run.world.now
        act = gathering(town, now, host, what, place=place, time=time, length=minutes, label=label)
        acting.gather(run, act)


def news(
    name: RunName,
    label: Annotated[
        str | None, Argument(metavar="[LABEL]", help="List who knows this one, and from whom.")
    ] = None,
    at: At = None,
    as_json: AsJson = False,
) -> None:
    """Show how far each piece of news, gathering and policy has spread."""
    from netcog.cli import acting
    from netcog.store.runfile import RunFile

    with RunFile.open(default_storage().folder_of(name)) as file:
        acting.show_news(file, label, at, as_json=as_json)
