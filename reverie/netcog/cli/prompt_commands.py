"""The prompt's commands, each declared once for matching, help and completion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

from netcog.acts import shocks
from netcog.acts.arguments import syntax_of
from netcog.cli import act_reports, operations, printouts, prompt_models
from netcog.cli.session import Session
from netcog.cli.terminal import report_error, say, say_table
from netcog.core import registry
from netcog.store.live import LiveRun
from netcog.store.status import status_of
from netcog.store.storage import user_assets
from netcog.survey.interview import interviewing
from netcog.town.sources.bases import find_asset
from netcog.town.sources.history import read_history
from netcog_analysis.base.errors import NetcogError

_END_OF_INTERVIEW = "end_convo"
_CLOSE_ENOUGH = 0.6


@dataclass(frozen=True)
class Command:
    words: str
    argument: str
    """As help shows it: nothing, `REQUIRED` or `[OPTIONAL]`."""
    action: Callable[[Session, str], None]
    help: str = ""
    """Empty for an alias, which help leaves out."""

    @property
    def usage(self) -> str:
        return f"{self.words} {self.argument}".strip()


def execute(session: Session, line: str) -> None:
    typed = line.split()
    if not typed:
        return
    folded = [word.casefold() for word in typed]
    matches = [c for c in _COMMANDS if folded[: len(c.words.split())] == c.words.split()]
    if not matches:
        raise NetcogError(f"'{line}' is not a command.{_suggestion(folded)} 'help' lists them all.")
    command = max(matches, key=lambda match: len(match.words))
    length = len(command.words.split())
    argument = "".join(line.split(maxsplit=length)[length:])
    is_missing = not argument and command.argument[:1].isupper()
    if is_missing or (argument and not command.argument):
        raise NetcogError(f"Cannot read '{line}'. Write it as: {command.usage}")
    command.action(session, argument)


def completions(roster: Sequence[str]) -> list[str]:
    listed = [command for command in _COMMANDS if command.help]
    with_names = [
        f"{c.words} {name}" for c in listed if c.argument.strip("[]") == "NAME" for name in roster
    ]
    return [*(command.words for command in listed), *with_names]


def _suggestion(typed: list[str]) -> str:
    def likeness(command: Command) -> float:
        opening = " ".join(typed[: len(command.words.split())])
        starts_alike = typed[0] == command.words.split()[0]
        return SequenceMatcher(None, opening, command.words).ratio() + starts_alike / 4

    best = max((command for command in _COMMANDS if command.help), key=likeness)
    return f" Did you mean '{best.usage}'?" if likeness(best) >= _CLOSE_ENOUGH else ""


def _run(session: Session, steps: str) -> None:
    try:
        count = int(steps)
    except ValueError:
        raise NetcogError(f"'{steps}' is not a whole number of steps. Try: run 360") from None
    operations.step(session.run, count)
    operations.report_position(session.run.storage, session.run.name)
    operations.check_lived_on_replies(session.run.name, session.run.failed_kinds)


def _shock(kind: str, session: Session, argument: str) -> None:
    words = argument.split()
    flags = {word for word in words if word.startswith("--")}
    if unknown := flags - {"--initiate-only", "--force"}:
        raise NetcogError(f"A shock takes --initiate-only and --force, but not {min(unknown)}.")
    name = " ".join(word for word in words if word not in flags)
    # The reference study's bare "shock isolate" means the hub.
    kind = "isolate-hub" if kind == "isolate" and not name else kind
    operations.report_shock(
        shocks.shock(
            session.run,
            kind,
            name,
            initiate_only="--initiate-only" in flags,
            force="--force" in flags,
        )
    )


def _load_history(session: Session, typed: str) -> None:
    run, given = session.run, typed.strip("\"'")
    path = Path(given).expanduser()
    if not (path.is_file() or path.is_absolute()):
        # An imported town's own files come first: ours have the same names and other sentences.
        imported = run.file.lineage.assets
        path = find_asset(given, [*([Path(imported)] if imported else []), *user_assets()])
    statements = read_history(path, run.world.roster)
    planted = run.plant_history(statements)
    say(f"Read {path}: {planted} new statements, {len(statements) - planted} already in memory.")


def _interview(session: Session, name: str) -> None:
    run = session.run
    with interviewing(run.storage, run.name, name, run.factory) as interviewer:
        say(f"{interviewer.name} will not remember this. Type {_END_OF_INTERVIEW} to finish.")
        read = partial(session.reader.read, "Enter Input: ", [_END_OF_INTERVIEW])
        while (question := read()).casefold() != _END_OF_INTERVIEW:
            try:
                say(f"{interviewer.name}: {interviewer.ask(question).text}")
            except NetcogError as error:
                report_error(error)


def _status(session: Session, _: str) -> None:
    operations.report_status(status_of(session.run.storage, session.run.name))


def _save(session: Session, _: str) -> None:
    session.run.save()
    say(f"Saved at step {session.run.world.state.step}.")


def _finish(session: Session, _: str) -> None:
    session.run.save()
    session.is_finished = True


def _exit(session: Session, _: str) -> None:
    session.is_finished = True


def _path_tester(session: Session, _: str) -> None:
    raise NetcogError("There is no path tester: agents learn places as they see them.")


def _help(session: Session, _: str) -> None:
    say_table((command.usage, command.help) for command in _COMMANDS if command.help)
    say("Add --initiate-only to a shock to block only the conversations that the agent starts.")
    for name in (name for name, one in registry.of_kind("act").items() if one.stamp):
        say(f"From a plug-in: act {syntax_of(name).usage}")


def _printing(
    words: str, argument: str, show: Callable[[LiveRun, str], None], help_: str
) -> Command:
    return Command(f"print {words}", argument, lambda session, text: show(session.run, text), help_)


_COMMANDS = (
    Command("run", "N", _run, "take N steps of 10 s; Ctrl-C stops at a whole step"),
    Command("survey", "[WAVE]", prompt_models.survey, "take a wave; 'survey --help' has its flags"),
    Command("controls", "WAVE [NAMES]", prompt_models.controls, "take a wave again, as controls"),
    Command("shock isolate-hub", "[FLAG]", partial(_shock, "isolate-hub"), "isolate the hub"),
    Command(
        "shock isolate-broker", "[FLAG]", partial(_shock, "isolate-broker"), "isolate the broker"
    ),
    Command("shock isolate", "[NAME]", partial(_shock, "isolate"), "isolate one agent, or the hub"),
    Command("unshock", "", partial(_shock, "release"), "release the isolated agent"),
    Command("shock release", "", partial(_shock, "release")),
    Command("shock remove", "NAME", partial(_shock, "remove"), "take an agent out of the town"),
    Command("shock close", "PLACE", partial(_shock, "close"), "close a building, or BUILDING:ROOM"),
    Command("shock reopen", "PLACE", partial(_shock, "reopen"), "open it again"),
    Command(
        "tell",
        'WHO "TEXT"',
        partial(act_reports.prompt_act, "tell"),
        'plant news in "NAME", several, or --all',
    ),
    Command(
        "gather",
        'HOST "WHAT"',
        partial(act_reports.prompt_act, "gather"),
        "hold a gathering, at --place and --time",
    ),
    Command(
        "announce",
        "SCENARIO",
        partial(act_reports.prompt_act, "announce"),
        "announce its policy to all, or to those named",
    ),
    Command(
        "act", "KIND ...", partial(act_reports.prompt_act, ""), "do any act, such as a plug-in's"
    ),
    Command("news", "[LABEL]", act_reports.prompt_news, "show how far it has all spread"),
    Command("mind", "[MIND]", prompt_models.mind, "show the mind in use, or change it"),
    Command("estimate", "WHAT", prompt_models.estimate, "price 'run N' or 'survey [WAVE]'"),
    Command(
        "budget",
        "[LIMIT]",
        prompt_models.budget,
        "show spending, or set 'cost USD', 'calls N', 'price IN OUT' or 'none'",
    ),
    Command("status", "", _status, "show where the run stands"),
    Command("save", "", _save, "keep a checkpoint of this step"),
    Command("fin", "", _finish, "save and quit"),
    *(Command(alias, "", _finish) for alias in ("f", "finish", "save and finish")),
    Command("exit", "", _exit, "quit; the run is kept"),
    Command("quit", "", _exit),
    Command("call -- load history", "FILE", _load_history, "plant the statements of a history CSV"),
    Command("call -- analysis", "NAME", _interview, "interview an agent"),
    _printing("persona schedule", "NAME", printouts.schedule, "today's plan, in detail"),
    _printing("all persona schedule", "", printouts.all_schedules, "everyone's plan"),
    _printing("hourly org persona schedule", "NAME", printouts.outline, "today's plan, in outline"),
    _printing("persona current tile", "NAME", printouts.current_tile, "where they are"),
    _printing("persona chatting with buffer", "NAME", printouts.cooldowns, "whom they leave be"),
    *(
        _printing(
            f"persona associative memory ({kind})",
            "NAME",
            partial(printouts.memories, kind),
            f"their {kind} memories",
        )
        for kind in ("event", "thought", "chat")
    ),
    _printing("persona spatial memory", "NAME", printouts.known_places, "the places they know"),
    _printing("current time", "", printouts.current_time, "the time and the step"),
    _printing("tile event", "X, Y", printouts.tile_events, "what is happening on a tile"),
    _printing("tile details", "X, Y", printouts.tile_details, "all about a tile"),
    Command("start path tester mode", "", _path_tester),
    Command("help", "", _help, "this list"),
    Command("?", "", _help),
)
