"""Checking a protocol against the storage, and laying out its runs. Nothing is written."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netcog.checks.replay import replay_run
from netcog.core import registry
from netcog.experiment.execution import messages
from netcog.experiment.execution.gateway import Gateway
from netcog.experiment.execution.jobs import is_done
from netcog.experiment.protocols import record as records
from netcog.experiment.protocols.layout import Layout, Slot
from netcog.experiment.protocols.reading import Source, checked, with_prices
from netcog.experiment.protocols.replicated import replicated_layout
from netcog.experiment.protocols.schema import Protocol, Replicated, Scripted
from netcog.experiment.protocols.scripted import scripted_layout
from netcog.minds.factory import quoted_price
from netcog.minds.llm.calls import Price
from netcog.minds.settings import Choices
from netcog.store.config_changes import edited, stamps_of
from netcog.store.new_runs import readable_bases
from netcog.store.storage import EXPERIMENT_FILE, Storage
from netcog_analysis.base.errors import NetcogError


@dataclass(frozen=True)
class Experiment:
    """An experiment that has been checked, and is ready to run."""

    storage: Storage
    name: str
    protocol: Protocol
    layout: Layout
    record: records.Record
    """As it will be saved, with any new amendments."""
    n_new_amendments: int
    base_url: str | None

    @property
    def folder(self) -> Path:
        return self.storage.root / self.name

    @property
    def prices(self) -> dict[str, Price]:
        return {
            mind: quoted_price(one.price_in, one.price_out, one.price_cached)
            for mind, one in self.protocol.prices.items()
        }

    def pending(self) -> list[Slot]:
        return [slot for slot in self.layout.slots if not is_done(self.storage, slot.job)]

    def gateway(
        self,
        on_progress: Callable[[messages.Progress], None] = lambda progress: None,
        is_interrupted: Callable[[], bool] = lambda: False,
    ) -> Gateway:
        choices = Choices(base_url=self.base_url, **self.protocol.budget)
        return Gateway(self.folder, choices, self.prices, on_progress, is_interrupted)


def prepare(
    storage: Storage, name: str, source: Source, flags: Choices, **top_level: int | None
) -> Experiment:
    """Check everything that can be checked, and write nothing."""
    protocol, saved = checked(source, flags, **top_level), records.read_record(storage, name)
    if saved:
        protocol = records.with_saved_choices(protocol, saved)
        records.amendments_to(saved, protocol, name)  # A changed design is the first thing to say.
    try:
        if isinstance(protocol, Replicated):
            layout = replicated_layout(storage, name, protocol, source.path)
            if saved and not set(saved.runs) <= set(layout.runs):
                # Version 0.1.0 gave every condition runs of its own.
                layout = replicated_layout(storage, name, protocol, source.path, shares_towns=False)
        else:
            assert isinstance(protocol, Scripted)
            layout = scripted_layout(storage, protocol)
    except NetcogError as error:
        raise NetcogError(f"{source.path}: {error}") from None
    if clash := {name, *layout.runs}.intersection(readable_bases()) or {name}.intersection(
        layout.runs
    ):
        raise NetcogError(f"'{min(clash)}' is the name of a base town or a run. Choose another.")
    protocol = with_prices(protocol, flags, layout.paid_minds, layout.paid_embedders)
    amendments = records.amendments_to(saved, protocol, name) if saved else []
    # Old results must not pass for those of edited files. Another release's digests may differ
    # with no edit, and the record alone asks for the experiment as it was.
    is_from_record = source.path == storage.root / name / EXPERIMENT_FILE
    if saved and not is_from_record and saved.versions["netcog"] == messages.versions()["netcog"]:
        records.check_unchanged(saved, layout.inputs(), saved.versions)
    ours = {name, *saved.runs} if saved else set()
    records.check_free(storage, [one for one in (name, *layout.runs) if one not in ours])
    amendments += _edits_to_plugins(storage, saved) if saved else []
    record = records.Record(
        protocol=records.spelt_out(protocol),
        inputs=saved.inputs if saved else layout.inputs(),
        versions=saved.versions if saved else messages.versions(),
        runs=layout.runs,
        plugins=[
            *layout.plugins(),
            *stamps_of(("outcome", name) for name in registry.of_kind("outcome")),
        ],
        amendments=[*(saved.amendments if saved else ()), *amendments],
    )
    return Experiment(storage, name, protocol, layout, record, len(amendments), flags.base_url)


def _edits_to_plugins(storage: Storage, saved: records.Record) -> list[dict[str, Any]]:
    """Edited code is accepted if every run so far comes out the same under it.

    So a plug-in that raised an error can be mended, and no result comes from two versions.
    """
    changed = edited(saved.plugins)
    if lived := [one for one in changed if one.kind != "outcome"]:
        for run in filter(storage.has_run, saved.runs):
            try:
                replay_run(storage, run)
            except NetcogError as error:
                raise NetcogError(
                    f"Since this experiment began, {lived[0]} has been edited, and that changes "
                    f"its runs. Undo the edit, or give another name to start anew. {error}"
                ) from None
    return [
        records.amendment(f"the code of {old}", old.digest, new.digest)
        for old in changed
        for new in stamps_of([(old.kind, old.name)])
    ]
