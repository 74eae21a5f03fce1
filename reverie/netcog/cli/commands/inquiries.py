"""Questions about a finished run: what its spread hung on, and whatever an analyst can look up."""

from contextlib import closing, suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from netcog.cli.options import AsJson, Estimating, RunName, default_storage, model_flags, with_flags
from netcog.cli.terminal import dollars, progress_bar, say, say_json, say_table, warn

if TYPE_CHECKING:
    from netcog.analyst.results import Result
    from netcog.minds.factory import MindFactory


@with_flags("factory", model_flags)
def junctures(
    run: RunName,
    label: Annotated[str, Argument(metavar="LABEL", help="The story's label.")],
    factory: "MindFactory",
    candidates: Annotated[
        int, Option(min=1, max=10, help="Of tellings and posts, and as many of tellers.")
    ] = 2,
    streams: Annotated[int, Option(min=2, max=200, help="Pairs of forks for each.")] = 10,
    until: Annotated[
        int | None, Option(metavar="STEP", min=1, help="Default: a day after the story began.")
    ] = None,
    estimate: Estimating = False,
    as_json: AsJson = False,
) -> None:
    """Find what a story's spread hung on, and test each by blocking it in forks of the run."""
    from netcog.checks.estimate import estimate_run
    from netcog.cli import money
    from netcog.junctures.study import study_of
    from netcog.store.runfile import RunFile
    from netcog_analysis.data.prose import NO_REAL_WORDS, minds_of
    from netcog_analysis.present.junctures import Junctures

    storage = default_storage()
    with storage.using(run), RunFile.open(storage.folder_of(run)) as file, closing(factory):
        study = study_of(file, label, until, candidates)
        if estimate:
            first = min(one.step for one in study.candidates) - 1
            steps = sum(study.until - one.step + 1 for one in study.candidates) * 2 * streams
            found = estimate_run(
                storage,
                f"{run}@{first}",
                study.until - first,
                factory,
                times=steps / (study.until - first),
            )
            money.show_estimate(found, as_json=as_json)
            return
        with progress_bar("Forks") as show:
            tested = Junctures(study.forks(file, factory, streams, show))
        mind = factory.settings_over(file.checkpoint(study.until).config.mind)
        minds = f"{minds_of([], [mind.name])} {NO_REAL_WORDS * bool(file.town.graph)}".strip()
        about = f"By step {study.until}, {study.n_knowers} of {len(file.town.roster)} had heard."
        folder = storage.survey_dir(run) / f"junctures-{study.label}"
        path = tested.write(folder, f"{run}: what did '{study.label}' hang on?", about, minds)
    answer = f"{tested.answer().lead} {tested.answer().detail}"
    if as_json:
        say_json({"answer": answer, "junctures": tested.rows, "report": str(path)})
        return
    say(f"{about} {tested.grid().caption}:\n")
    say_table([tested.grid().header, *tested.grid().rows])
    say(f"\n{answer}\n{minds}\n\nReport: {path}")


@with_flags("factory", model_flags)
def inquire(
    name: Annotated[str, Argument(metavar="NAME", help="A run or an experiment.")],
    factory: "MindFactory",
    question: Annotated[
        str | None, Argument(metavar="QUESTION", help="Without one, it asks for them in turn.")
    ] = None,
    max_steps: Annotated[int, Option(min=1, max=30, help="Tools for one question.")] = 6,
    as_json: AsJson = False,
) -> None:
    """Have a language model answer questions about a run, with tools that only read."""
    from netcog.analyst import inquiry, transcript
    from netcog.cli.prompt_input import LineReader

    storage = default_storage()

    def show(number: int, result: "Result") -> None:
        say(f"[{number}] {result.call}\n{result.note}".strip())
        if result.rows:
            say_table([result.header, *result.rows])
        say()

    def answer(asked: str, *, follows_on: bool) -> None:
        exchange = inquiry.inquire(
            storage,
            name,
            asked,
            factory,
            most_steps=max_steps,
            follows_on=follows_on,
            on_result=(lambda *_: None) if as_json else show,
        )
        if as_json:
            say_json(asdict(exchange))
            return
        lines = [f"{claim.text} [{claim.result}]" for claim in exchange.claims]
        say("\n".join(filter(None, [*lines, exchange.problem])) + "\n")

    with closing(factory):
        if question is not None:
            answer(question, follows_on=False)
        else:
            reader, n_asked = LineReader(storage.root / ".questions"), 0
            with suppress(EOFError):
                while asked := reader.read("Question (none to stop): "):
                    answer(asked, follows_on=n_asked > 0)
                    n_asked += 1
    cost = dollars(None if factory.budget.unpriced_calls else factory.budget.cost)
    warn(f"{transcript.CAUTION}\nModel calls: {factory.budget.calls:,}. Cost: {cost}.")
    if (page := storage.inquiries_of(name) / transcript.PAGE).exists():
        warn(f"Transcript: {page}")
