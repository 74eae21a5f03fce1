"""What an experiment would cost, from rehearsing its jobs with the rules in the models' places."""

from collections import defaultdict
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from netcog.experiment.coordinator import Experiment
from netcog.experiment.estimate import Estimate, Pricing, Rehearsal, Sizes
from netcog.experiment.execution.gateway import spending_in
from netcog.experiment.execution.jobs import SettledAccess, perform
from netcog.experiment.protocols.layout import Slot
from netcog.experiment.protocols.schema import Replicated
from netcog.memory.embedding import Embedder, WordLlamaEmbedder
from netcog.minds.interface import Mind
from netcog.minds.llm.calls import ReplyBook
from netcog.minds.rules.mind import RulesMind
from netcog.minds.settings import LOCAL_EMBEDDER, MindSettings
from netcog.store.ledger import total_cost
from netcog.store.parcels import pack, unpack
from netcog.store.storage import Storage
from netcog_analysis.experiment.design import smallest_p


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
    minds: list[Estimate]


class _Rehearsing(SettledAccess):
    def __init__(self, *, is_talkative: bool) -> None:
        super().__init__(is_offline=True)
        self.rehearsals: list[tuple[str, Rehearsal]] = []
        self._is_talkative = is_talkative

    def mind(self, settings: MindSettings, book: ReplyBook, *, rounds: int = 1) -> Mind:
        if settings.provider != "openai":
            return RulesMind()
        self.rehearsals.append(
            (settings.name, Rehearsal(settings, is_talkative=self._is_talkative))
        )
        return self.rehearsals[-1][1]

    def embedder(self, name: str, book: ReplyBook) -> Embedder:
        return WordLlamaEmbedder()


def forecast(experiment: Experiment) -> Forecast:
    layout, protocol, pending = experiment.layout, experiment.protocol, experiment.pending()
    alike: dict[str, list[Slot]] = defaultdict(list)
    for slot in pending if layout.paid_minds else ():
        alike[slot.condition if isinstance(protocol, Replicated) else slot.job.root.run].append(
            slot
        )
    usual, high = (_rehearse(experiment, list(alike.values()), one) for one in (False, True))
    notes = [
        "The rules mind stood in for the model, which may talk more or less.",
        "Replicates that are begun count whole. So do the questions that arms pay for only once.",
    ]
    embedder = next(iter(layout.paid_embedders), LOCAL_EMBEDDER)
    minds = [
        Pricing(name, experiment.prices.get(name), {}, 1).estimate(
            usual[name], high[name], embedder, notes
        )
        for name in layout.paid_minds
        if pending
    ]
    costs = [one.total.cost_usd for one in minds if one.total.cost_usd is not None]
    replicates = p = p_holm = None
    if isinstance(protocol, Replicated):
        replicates = protocol.n_replicates
        tests = (
            len(protocol.chosen_contrasts) * len(layout.panels) * len(layout.slots) // replicates
        )
        p = smallest_p(replicates)
        p_holm = min(1.0, tests * p)
    return Forecast(
        runs=len(layout.runs),
        jobs_left=len(pending),
        calls=sum(one.total.calls for one in minds),
        cost_usd=float(sum(costs)) if len(costs) == len(minds) else None,
        spent_usd=total_cost(spending_in(experiment.folder)),
        replicates=replicates,
        smallest_p=p,
        smallest_p_holm=p_holm,
        minds=minds,
    )


def _rehearse(
    experiment: Experiment, groups: list[list[Slot]], is_talkative: bool
) -> dict[str, Sizes]:
    """The first job of each group stands for the others."""
    sizes: dict[str, Sizes] = defaultdict(lambda: defaultdict(list))
    for slot, *others in groups:
        access, origin = _Rehearsing(is_talkative=is_talkative), slot.origin
        with TemporaryDirectory() as folder:
            scratch = Storage.at(folder)
            if origin.step is not None:
                unpack(scratch, pack(experiment.storage, [origin.source]), [origin.source])
            if not scratch.has_run(slot.job.root.run):
                origin.make(scratch, slot.job.root.run, with_waves=False)
            perform(scratch, slot.job, access, lambda stage, share: None)
        for name, rehearsal in access.rehearsals:
            for purpose, measured in rehearsal.sizes.items():
                sizes[name][purpose] += measured * (1 + len(others))
    return sizes
