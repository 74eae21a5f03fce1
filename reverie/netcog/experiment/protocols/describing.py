"""What a protocol does in each arm, in the words of its file, for the report."""

from collections.abc import Iterator
from pathlib import Path

from netcog.experiment.protocols.events import Event
from netcog.experiment.protocols.schema import Arm, Replicated


def treatments_of(protocol: Replicated) -> dict[str, list[str]]:
    """By arm, and under "" what is common to them."""
    own = {name: list(_of_arm(arm)) for name, arm in protocol.chosen_arms.items()}
    return {"": list(map(_of_event, protocol.event)), **own}


def _of_arm(arm: Arm) -> Iterator[str]:
    for key, value in arm.town_settings.items():
        yield f"Set {key} to {str(value).lower()}."
    if arm.new_stream:
        yield "Take new random draws."
    if arm.target and arm.isolate:
        yield _of_event(Event(isolate=arm.target, initiate_only=arm.initiate_only))
    yield from map(_of_event, arm.event)


def _of_event(event: Event) -> str:
    at = event.at
    when = "As the arms part" if at is None else f"At {'step ' * isinstance(at, int)}{at}"
    whom = ", ".join(event.to or ["all"])
    if event.tell:
        return f'{when}, tell {whom}: "{event.tell}"'
    if event.gather:
        return f"{when}, {event.host} plans {event.gather} at {event.place}, for {event.time}."
    if event.announce:
        return f"{when}, announce the policy of {Path(event.announce).name} to {whom}."
    if event.release:
        return f"{when}, release whoever is isolated."
    done = event.model_dump(include={"isolate", "remove", "close", "reopen"}, exclude_none=True)
    verb, what = done.popitem()
    return f"{when}, {verb} {what}{', from starting a talk only' * bool(event.initiate_only)}."
