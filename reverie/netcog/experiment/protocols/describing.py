"""What a protocol does in each arm, in the words of its file, for the report."""

from collections.abc import Iterator
from pathlib import Path

from netcog.acts.arguments import syntax_of
from netcog.experiment.protocols.events import Event
from netcog.experiment.protocols.schema import Arm, Replicated


def treatments_of(protocol: Replicated) -> dict[str, list[str]]:
    """What is done in each arm, in words. The key "" has what is common to all arms."""
    own = {name: list(_of_arm(arm)) for name, arm in protocol.chosen_arms.items()}
    return {"": list(map(_of_event, protocol.event)), **own}


def _of_arm(arm: Arm) -> Iterator[str]:
    for key, value in arm.town_settings.items():
        yield f"Set {key} to {str(value).lower()}."
    if arm.new_stream:
        yield "Take new random draws."
    if arm.target and arm.isolate:
        yield _of_event(
            Event.model_validate({"isolate": arm.target, "initiate_only": arm.initiate_only})
        )
    yield from map(_of_event, arm.event)


def _of_event(event: Event) -> str:
    at = event.at
    when = "As the arms part" if at is None else f"At {'step ' * isinstance(at, int)}{at}"
    kind, given = event.kind, event.arguments
    whom = ", ".join(given.get("to") or ["all"]) if kind in ("tell", "announce") else ""
    match kind:
        case "tell":
            return f'{when}, tell {whom}: "{given["text"]}"'
        case "gather":
            return "{}, {host} plans {what} at {place}, for {time}.".format(when, **given)
        case "announce":
            return f"{when}, announce the policy of {Path(given['scenario']).name} to {whom}."
        case "release":
            return f"{when}, release whoever is isolated."
        case "isolate":
            partly = ", from starting a talk only" * bool(given.get("initiate_only"))
            return f"{when}, isolate {given['name']}{partly}."
    subject = syntax_of(kind).subject
    parts = (f"{f'{key} ' * (key != subject)}{_listed(value)}" for key, value in given.items())
    return f"{when}, {kind} {', '.join(parts)}".strip() + "."


def _listed(value: object) -> str:
    return " and ".join(map(str, value)) if isinstance(value, list) else str(value)
