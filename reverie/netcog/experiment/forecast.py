"""What an experiment would cost, from rehearsing its jobs with the rules in the models' places."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netcog.checks.estimate import Estimate, Pricing, Rehearsal, Sizes
from netcog.experiment.execution.jobs import SettledMinds, perform
from netcog.experiment.preparing import Experiment
from netcog.experiment.protocols.layout import Slot
from netcog.experiment.protocols.schema import Replicated
from netcog.memory.embedding import Embedder, WordLlamaEmbedder
from netcog.minds.interface import Mind
from netcog.minds.llm.calls import ReplyBook, estimate_tokens
from netcog.minds.llm.mind import TRIES
from netcog.minds.rules.mind import RulesMind
from netcog.minds.settings import LOCAL_EMBEDDER, MindSettings
from netcog.store.ledger import spending_in, total_cost
from netcog.store.storage import Storage
from netcog.store.transfer import pack, unpack
from netcog_analysis.experiment.design import fewest_to_reject, smallest_p


@dataclass(frozen=True)
class Forecast:
    runs: int
    jobs_left: int
    calls: int
    cost_usd: float | None
    spent_usd: float | None
    replicates: int | None
    smallest_p: float | None
    smallest_p_holm: float | None
    fewest_replicates: int | None
    """With which a primary test could reject, after that correction."""
    minds: list[Estimate]


class _CountingEmbedder(WordLlamaEmbedder):
    def __init__(self) -> None:
        self.sizes: Sizes = {"embedding": []}

    def embed(self, texts: Sequence[str]) -> NDArray[np.floating[Any]]:
        self.sizes["embedding"].append((sum(map(estimate_tokens, texts)), 0))
        return super().embed(texts)


class _Rehearsing(SettledMinds):
    def __init__(self, *, is_talkative: bool) -> None:
        super().__init__(is_offline=True)
        self.measured: list[tuple[str, Sizes]] = []
        self._is_talkative = is_talkative

    def base_mind(self, settings: MindSettings, book: ReplyBook, *, rounds: int) -> Mind:
        if settings.provider != "openai":
            return RulesMind()
        rehearsal = Rehearsal(settings, is_talkative=self._is_talkative)
        self.measured.append((settings.name, rehearsal.sizes))
        return rehearsal

    def embedder(self, name: str, book: ReplyBook) -> Embedder:
        embedder = _CountingEmbedder()
        self.measured.append((name, embedder.sizes))
        return embedder


def forecast(experiment: Experiment) -> Forecast:
    layout, protocol, pending = experiment.layout, experiment.protocol, experiment.pending()
    alike: dict[str, list[Slot]] = defaultdict(list)
    paid = [*layout.paid_minds, *layout.paid_embedders] if pending else []
    for slot in pending if paid else ():
        alike[slot.surveyed[0].condition.label if slot.surveyed else slot.job.root.run].append(slot)
    usual, high = (_rehearse(experiment, list(alike.values()), one) for one in (False, True))
    notes = [
        "The rules mind stood in for the model, which may talk more or less.",
        "Every question is counted, even one whose reply is on record or is shared by the arms.",
    ]
    if isinstance(protocol, Replicated) and protocol.is_what_if and protocol.chosen_contrasts:
        notes.append(f"The report's written summary adds a call, or up to {TRIES} if it is faulty.")
    minds = [
        Pricing(name, experiment.prices.get(name), {}, 1).estimate(
            usual[name], high[name], LOCAL_EMBEDDER, notes
        )
        for name in paid
    ]
    costs = [one.total.cost_usd for one in minds if one.total.cost_usd is not None]
    replicates = p = p_holm = fewest = None
    if isinstance(protocol, Replicated):
        replicates = protocol.n_replicates
        sizes = [len(levels) for levels in layout.factors.values()]
        # Each combination of the factors has a test for each contrast, or else for each neighbour.
        tests = (
            prod(sizes) * len(protocol.chosen_contrasts)
            or prod(sizes) * sum(n - 1 for n in sizes) // 2
        )
        p = smallest_p(replicates)
        p_holm, fewest = min(1.0, tests * p), fewest_to_reject(tests)
    return Forecast(
        runs=len(layout.runs),
        jobs_left=len(pending),
        calls=sum(one.total.calls for one in minds),
        cost_usd=float(sum(costs)) if len(costs) == len(minds) else None,
        spent_usd=total_cost(spending_in(experiment.folder)),
        replicates=replicates,
        smallest_p=p,
        smallest_p_holm=p_holm,
        fewest_replicates=fewest,
        minds=minds,
    )


def _rehearse(
    experiment: Experiment, groups: list[list[Slot]], is_talkative: bool
) -> dict[str, Sizes]:
    """The first job of each group stands for the others."""
    sizes: dict[str, Sizes] = defaultdict(lambda: defaultdict(list))
    for slot, *others in groups:
        factory, origin = _Rehearsing(is_talkative=is_talkative), slot.origin
        with TemporaryDirectory() as folder:
            scratch = Storage.at(folder)
            if origin.step is not None:
                unpack(scratch, pack(experiment.storage, [origin.source]), [origin.source])
            if not scratch.has_run(slot.job.root.run):
                origin.make(scratch, slot.job.root.run)
            perform(scratch, slot.job, factory, lambda stage, share: None)
        for name, by_purpose in factory.measured:
            for purpose, measured in by_purpose.items():
                if measured:
                    sizes[name][purpose] += measured * (1 + len(others))
    return sizes
