"""Names that belong to nobody and show no family, drawn from a seed."""

from collections.abc import Collection, Iterator
from itertools import chain

from netcog.core.chance import Key

_FIRST = (
    "Bren Calv Dars Elth Fenn Garn Hald Ilst Jorv Kest Lorn Merr Nolv Orsk Pell Quen Rask Selv "
    "Tavr Ulth Vorn Wend Yarl Zenn Aldr Brisk Corv Drem Evr Falk Grev Hesp Isk Jeld Korr Lisk "
    "Marv Nesk Olv Prenn",
    "a an ar el en er ia ie in is o on or u ey ith ett ol um ax ow ys ane ice ode ulo ina eth "
    "avi uri",
)
_LAST = (
    "Ash Birk Cold Dun Elm Fair Gold Hart Iver Kirk Lang Moss Nor Oat Pen Quar Red Stan Thorn "
    "Under Vane West Yew Amber Black Crag Dray Fell Glen Holm Lark Mill Nettle Otter Pike Rook "
    "Salt Tarn Wick Wren",
    "bourne brack combe croft dell fold garth haven holt hurst lock mere more ridge shaw stead "
    "thwaite vale wold worth beck cott dyke fleet gill hithe marsh rigg stow wark",
)
_MIDDLES = ("am", "ed", "iv")


def invented_names(seed: int, taken: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """A first name and a surname, neither used before nor in `taken`. There are over 4,000."""
    key = Key(seed, "", "", "invented names", 0)

    def drawn(openings: str, endings: str) -> Iterator[str]:
        """Every opening is used before any comes again, so a small town's names are unalike."""
        by_opening = (
            [opening + ending for ending in key.shuffled(endings.split(), opening)]
            for opening in key.shuffled(openings.split(), "openings")
        )
        names = dict.fromkeys(chain.from_iterable(zip(*by_opening, strict=True)))
        return (name for name in names if name not in taken)

    def short_then_long(openings: str, endings: str) -> Iterator[str]:
        yield from drawn(openings, endings)
        longer = (opening + middle for opening in openings.split() for middle in _MIDDLES)
        yield from drawn(" ".join(longer), endings)

    return zip(short_then_long(*_FIRST), short_then_long(*_LAST), strict=False)
