"""The "Enter option:" prompt: choose a run, then take commands until told to finish."""

from netcog.cli import operations
from netcog.cli.prompt_commands import completions, execute
from netcog.cli.prompt_input import LineReader
from netcog.cli.session import Session
from netcog.cli.terminal import report_error, say, warn
from netcog.minds.factory import MindFactory
from netcog.store.config_changes import check_same_seed
from netcog.store.creation import check_source, smallville_source, start_run
from netcog.store.live import LiveRun
from netcog.store.new_runs import readable_bases
from netcog.store.storage import Storage
from netcog_analysis.base.errors import NetcogError

_INTERRUPTED = 130


def run_prompt(storage: Storage, seed: int | None, factory: MindFactory) -> int:
    """Returns the exit code, which is not 0 if a command from a pipe failed."""
    reader = LineReader(storage.root / ".reverie_history")
    try:
        live = _choose_run(storage, reader, seed, factory)
    except EOFError:
        raise NetcogError(
            "No run was opened. Give the run or base town to fork, then the new run's name."
        ) from None
    with live:
        live.adopt_choices()
        operations.report_mind(live)
        operations.report_position(storage, live.name)
        say("Type 'help' for the commands. Everything is saved as you go.")
        return _take_commands(Session(live, reader))


def _choose_run(
    storage: Storage, reader: LineReader, seed: int | None, factory: MindFactory
) -> LiveRun:
    bases = readable_bases()
    say(f"Base towns: {', '.join(bases)}")
    if folders := storage.smallville_names():
        say(f"Smallville folders: {', '.join(folders)}")
    source = ""
    while True:
        try:
            if not source:
                choices = list(dict.fromkeys([*bases, *storage.run_names(), *folders]))
                typed = reader.read("Enter the name of the forked simulation: ", choices)
                if not smallville_source(storage, typed):
                    check_source(storage, typed)
                source = typed
            can_go_on = source in storage.run_names()
            if can_go_on:
                say(f"Leave the next name empty to go on with {source} itself.")
            name = reader.read("Enter the name of the new simulation: ")
            if can_go_on and not name:
                check_same_seed(storage, source, seed)
                return LiveRun(storage, source, factory=factory)
            if not name:
                raise NetcogError(f"'{source}' is copied and never changed, so name the new run.")
            start_run(storage, name, source, seed=seed, factory=factory)
            operations.report_origin(storage, name)
            return LiveRun(storage, name, factory=factory)
        except NetcogError as error:
            # A pipe's next lines are commands, and must not be taken for a second try.
            if not reader.is_terminal:
                raise
            report_error(error)
            # A damaged folder would fail again under any new name.
            source = "" if source.partition("@")[0] in folders else source


def _take_commands(session: Session) -> int:
    reader, n_failed = session.reader, 0
    choices = completions(session.run.world.roster)
    while not session.is_finished:
        try:
            execute(session, reader.read("Enter option: ", choices))
        except EOFError:
            break
        except KeyboardInterrupt:
            if not reader.is_terminal:
                return _INTERRUPTED
        except BrokenPipeError:
            raise  # Nobody is reading any more.
        except (NetcogError, OSError) as error:
            report_error(error)
            n_failed += 1
    say(f"{session.run.name} is saved in {session.run.file.path.parent}")
    if n_failed and not reader.is_terminal:
        warn(f"{n_failed} of the commands failed; see the errors above.")
        return 1
    return 0
