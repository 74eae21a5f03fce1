"""What a user asks of a wave, and the instruments and options that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from netcog.minds.settings import MindSettings
from netcog.survey.instrument_file import read_instruments
from netcog.survey.instruments import (
    ACQUAINTANCE,
    BUILT_IN,
    INSTRUMENTS,
    NEWS,
    TRAIT_INVENTORY,
    Instrument,
    layer_instruments,
)
from netcog.survey.options import WaveOptions, chosen_options
from netcog.survey.sizing import SampleRequest
from netcog.survey.tie_forms import usual_form
from netcog_analysis.base import vocabulary
from netcog_analysis.base.errors import NetcogError, did_you_mean


@dataclass(frozen=True)
class WaveRequest:
    """What the user asked for. Whatever is left out is as in an unfinished wave, or the default."""

    at: int | None = None
    instruments: Sequence[str] = ()
    instrument_file: Path | None = None
    respondents: Sequence[str] = ()
    switches: dict[str, bool] = field(default_factory=dict)
    """The on-or-off options, by their names in `SWITCHES`."""
    tie_form: str | None = None
    retry_failed: bool = False
    window: int | None = None
    max_memories: int | None = None
    retriever: str | None = None
    own_instruments: tuple[Instrument, ...] = ()
    """Replaces `instrument_file` in a process that cannot read that file."""
    sample: SampleRequest = field(default_factory=SampleRequest)
    statements: Mapping[str, str] = field(default_factory=dict)
    """Extra statements for `news`, by label. A story of the run with the same label wins."""


def questions_for(
    request: WaveRequest,
    mind: MindSettings,
    instruments: tuple[Instrument, ...] = INSTRUMENTS,
    options: WaveOptions | None = None,
) -> tuple[tuple[Instrument, ...], WaveOptions]:
    """Return the instruments and options, with the request overriding those given."""
    usual = options or WaveOptions(tie_form=usual_form(mind, ()))
    options = chosen_options(usual, request.switches, request.tie_form, request.max_memories)
    instruments = _chosen_instruments(instruments, request)
    for instrument in instruments:
        _check_wording(instrument, options)
    return instruments, options


def _check_wording(instrument: Instrument, options: WaveOptions) -> None:
    """Raise if a user's instrument lacks the wording that these options need."""
    if not instrument.question:
        return
    if options.tie_form == "pairwise" and instrument.is_directed:
        raise NetcogError(
            f"The ties of '{instrument.name}' have a direction, so they cannot be asked about pair "
            "by pair. Choose another --tie-form."
        )
    if options.tie_form == "pairwise" and instrument.form == "tie" and not instrument.pair_question:
        raise NetcogError(
            f"To be asked pair by pair, the instrument '{instrument.name}' needs a "
            "pair_question with {person} and {other}. Add one to its file, or choose another "
            "--tie-form."
        )
    if options.paraphrase:
        raise NetcogError(
            f"There is no paraphrase of your instrument '{instrument.name}'. Reword it in its "
            "file and take another wave, without --paraphrase."
        )


def _chosen_instruments(
    otherwise: tuple[Instrument, ...], request: WaveRequest
) -> tuple[Instrument, ...]:
    """Return the named instruments; else only the user's own, to save cost; else `otherwise`."""
    file = request.instrument_file
    own = read_instruments(file) if file else request.own_instruments
    if not request.instruments:
        return (*own, *[NEWS] * bool(request.statements)) if own else otherwise
    known = {one.name: [one] for one in (*BUILT_IN, *otherwise, *own) if one not in TRAIT_INVENTORY}
    in_all = known.keys() - {ACQUAINTANCE.name, *(one.name for one in otherwise if one.layer)}
    known.setdefault(vocabulary.TRAIT_INVENTORY, [*TRAIT_INVENTORY])
    wanted = [name.strip().casefold() for name in request.instruments]
    if not {*wanted} <= {*known, "all"}:
        known |= {one.name: [one] for one in layer_instruments() if one.name not in known}
    for name in wanted:
        if name not in known and name != "all":
            raise NetcogError(
                f"There is no instrument '{name}'.{did_you_mean(name, known)} "
                f"Choose from {', '.join(known)}, or all."
            )
    return tuple(
        one
        for name, items in known.items()
        if name in wanted or ("all" in wanted and name in in_all)
        for one in items
    )
