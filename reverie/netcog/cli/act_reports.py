"""News, gatherings, removals and closures, as the command line and the prompt both take them."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from netcog.acts import applying
from netcog.acts.arguments import ActReader, kind_and_arguments, words_in
from netcog.cli.session import Session
from netcog.cli.terminal import say, say_json, say_table, warn
from netcog.core.clock import Clock
from netcog.engine.acts import Announce, Gather, Tell, story_text, whom
from netcog.store import eventlog, spread
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from netcog.town.map.tiles import where
from netcog.town.text.relations import fold
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.vocabulary import TALK


def do_words(run: LiveRun, words: Sequence[str]) -> None:
    do(run, *kind_and_arguments(words, run.file.town))


def do(run: LiveRun, kind: str, given: Mapping[str, Any]) -> None:
    reader = ActReader(run.file.town, run.world.now)
    done, step = applying.apply(run, reader.act(kind, given)).act, run.world.state.step
    match done:
        case Tell():
            say(f"Told {whom(done.to)} at step {step}. Its label is '{done.label}'.")
        case Gather():
            first, last = map(run.world.clock.step_at, (done.start, done.end))
            say(story_text(done))
            say(f"That is steps {first} to {last}. Its label is '{done.label}'.")
            if done.room in run.world.state.closed:
                warn("Note: that place is closed, so nobody will come unless you reopen it first.")
        case Announce(policy=policy):
            present = set(map(fold, policy.stakes))
            named = reader.scenario(Path(given["scenario"])).policy.stakes
            if absent := [group for group in named if fold(group) not in present]:
                warn(f"Note: nobody in this town is in these groups: {', '.join(absent)}.")
            to = whom(done.to)
            say(f"Announced '{policy.title}' to {to} at step {step}. Its label is 'policy'.")
        case _:
            say(f"At step {step}: {done}.")


def show_news(file: RunFile, label: str | None, at: int | None, *, as_json: bool = False) -> None:
    step = file.checkpoint().step if at is None else at
    eventlog.check_reached(file, step)
    stories = spread.stories(file, step)
    if label is not None:
        if (label := label.casefold()) not in stories:
            known = f"The labels are {', '.join(stories)}." if stories else "It has had no news."
            raise NetcogError(
                f"Nothing is labelled '{label}'.{did_you_mean(label, stories)} {known}"
            )
        stories = {label: stories[label]}
    if as_json:
        say_json({"step": step, "stories": [spread.as_data(story) for story in stories.values()]})
        return
    if not stories:
        say(f"Nothing is being followed at step {step}. 'netcog tell' plants a piece of news.")
    gone = spread.removed(file, step)
    for story in stories.values():
        say(f"{story.label}: {story.text}\n  {_counts(story, len(file.town.roster), gone, step)}")
        if label:
            clock = Clock(file.town.start)
            rows = (
                (
                    one.name,
                    one.step,
                    f"{clock.time_at(one.step):%a %H:%M}",
                    one.source or "-",
                    one.hops,
                    one.channel or "-",
                )
                for one in story.hearings.values()
            )
            table = [("name", "step", "time", "from", "hops", "by"), *rows]
            was_read = any(one.channel not in ("", TALK) for one in story.hearings.values())
            say_table(table if was_read else [row[:-1] for row in table])


def _counts(story: spread.Spread, n_agents: int, gone: Collection[str], step: int) -> str:
    knowers = sum(name not in gone for name in story.hearings)
    town = f"the {n_agents - len(gone)} still in the town" if gone else n_agents
    known = f"Known to {knowers} of {town}, from {len(story.sources)} at the start."
    if story.venue is None:
        return known
    answers = f"{known} Invited: {len(story.invited)}. Accepted: {len(story.accepted)}."
    if step < story.venue.start:
        return f"{answers} It begins at step {story.venue.start}."
    return f"{answers} Present: {len(story.came)} of the invited, {len(story.present)} in all."


def report_removal_or_closure(record: Mapping[str, Any]) -> None:
    if record["command"] == "shock_remove":
        say(f"Removed {record['target_agent']} at step {record['step']}, for good.")
    else:
        verb = "Closed" if record["command"] == "shock_close" else "Reopened"
        rooms = "; ".join(where(room).removeprefix("at ") for room in record["rooms"])
        say(f"{verb} {rooms} at step {record['step']}.")


# At the prompt


def prompt_act(kind: str, session: Session, typed: str) -> None:
    """Do the act that was typed at the prompt. If `kind` is empty, the line begins with it."""
    do_words(session.run, words_in(f"{kind} {typed}"))


def prompt_news(session: Session, label: str) -> None:
    show_news(session.run.file, label or None, None)
