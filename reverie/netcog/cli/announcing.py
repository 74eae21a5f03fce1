"""Announcing a scenario's policy, as the command line and the prompt both take it."""

from collections.abc import Sequence
from pathlib import Path

from netcog.cli.acting import whom
from netcog.cli.session import Session
from netcog.cli.terminal import say, warn
from netcog.experiment import acts
from netcog.experiment.typed_acts import announce_arguments
from netcog.scenario.schema import read_scenario
from netcog.store.live import LiveRun
from netcog.world.relations import fold


def announce(run: LiveRun, scenario: Path, to: Sequence[str]) -> None:
    read = read_scenario(scenario.expanduser())
    policy = read.policy
    done = acts.apply(run, acts.announcement(run.file.town, policy, to or None, read.notes))
    present = set(map(fold, done.policy.stakes))
    if absent := [group for group in policy.stakes if fold(group) not in present]:
        warn(f"Note: nobody in this town is in these groups: {', '.join(absent)}.")
    step = run.world.state.step
    say(f"Announced '{policy.title}' to {whom(done.to)} at step {step}. Its label is 'policy'.")


def prompt_announce(session: Session, typed: str) -> None:
    announce(session.run, *announce_arguments(typed))
