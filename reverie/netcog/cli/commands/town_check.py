"""`netcog town check`."""

from typing import Annotated

from typer import Argument

from netcog.cli.terminal import say


def check(name: Annotated[str, Argument(metavar="NAME", show_default=False)]) -> None:
    """Report the mistakes in a base town's files."""
    from netcog.store.storage import user_assets
    from netcog.world.bases import load_base

    town = load_base(name, user_assets())
    say(f"{name} is sound: {len(town.residents)} people.")
