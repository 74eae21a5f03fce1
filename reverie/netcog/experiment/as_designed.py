"""An experiment's design and replicates, as the plain data that the analysis takes."""

from typing import Any

from netcog.engine.acts import Act, is_about_a_pair, people_in, subjects_of, with_names
from netcog.experiment.execution.messages import JobResult
from netcog.experiment.preparing import Experiment
from netcog.experiment.protocols.describing import treatments_of
from netcog.experiment.protocols.layout import Slot
from netcog.experiment.protocols.schema import CONTROL, Replicated
from netcog.experiment.targets import Targets
from netcog.store.ledger import spending_in, total_cost
from netcog_analysis.experiment import design

NOT_RUN = "It has not been run to its end."


def as_designed(
    experiment: Experiment, protocol: Replicated
) -> tuple[design.Design, list[design.Replicate]]:
    """The design, and every planned replicate as it stands."""
    pending, unfinished = experiment.pending(), JobResult("unfinished", NOT_RUN)
    replicates = [
        replicate
        for slot in experiment.layout.slots
        for replicate in (
            replicates_of(slot, unfinished)
            if slot in pending
            else finished_replicates(experiment, slot)
        )
    ]
    replicates.sort(key=lambda one: place_of(experiment, one))
    return design_of(experiment, protocol, record_of(experiment)), replicates


def design_of(
    experiment: Experiment, protocol: Replicated, record: dict[str, Any]
) -> design.Design:
    from netcog.experiment.outcomes import own_outcomes

    return design.Design(
        experiment.name,
        protocol.primary_outcome,
        protocol.chosen_contrasts,
        experiment.layout.panels,
        record,
        treatments_of(protocol),
        own_outcomes(),
        experiment.layout.factors,
    )


def record_of(experiment: Experiment) -> dict[str, Any]:
    kept = {"protocol", "amendments", "versions", "plugins"}
    return experiment.record.model_dump(include=kept) | money_of(experiment)


def money_of(experiment: Experiment) -> dict[str, Any]:
    spending = spending_in(experiment.folder)
    return {"model_calls": sum(one.calls for one in spending), "cost_usd": total_cost(spending)}


def place_of(experiment: Experiment, replicate: design.Replicate) -> list[int]:
    """Sorts by condition, in the protocol's order, however they were grouped into jobs."""
    levels = experiment.layout.factors.items()
    return [its.index(replicate.levels[key]) for key, its in levels if key in replicate.levels]


def finished_replicates(experiment: Experiment, slot: Slot) -> list[design.Replicate]:
    storage, scripts = experiment.storage, slot.job.scripts[1:] or slot.job.scripts
    targets = slot.job.targets(storage)
    arms = {
        script.arm or CONTROL: design.Arm(
            script.run,
            storage.survey_dir(script.run),
            script.target and targets.resolve(script.target),
            script.isolates_its_target,
            **_people_of(script.focus, targets),
        )
        for script in scripts
        if not targets.unfilled(script.people())
    }
    people, targeted = slot.job.people, {script.target for script in scripts}
    notes = [note for role, note in targets.notes.items() if role in people]
    notes += (
        f"'{role}' was {name}."
        for role, name in targets.by_role.items()
        if name and role in people - targeted
    )
    return replicates_of(slot, JobResult("done"), arms=arms, notes=notes)


def _people_of(focus: Act | None, targets: Targets) -> dict[str, Any]:
    if focus is None:
        return {}
    act = with_names(focus, lambda role: str(targets.resolve(role)))
    subjects = tuple(sorted(subjects_of(act)))
    return {"pair" if is_about_a_pair(act) else "group": subjects, "involved": people_in(act)}


def replicates_of(slot: Slot, outcome: JobResult, **found: Any) -> list[design.Replicate]:
    """One for each condition that the job surveys."""
    return [
        design.Replicate(
            slot.number,
            one.condition.label,
            slot.origin.config.seed,
            one.condition.protocol.window_steps,
            outcome.status,
            outcome.problem,
            levels=one.condition.levels,
            wave_ending=one.wave_ending,
            unsurveyed_from=None if one.condition.protocol.is_surveyed else slot.job.root.end,
            **found,
        )
        for one in slot.surveyed
    ]
