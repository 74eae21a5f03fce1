"""Believability: interviews with memories withheld, blind sheets, and ratings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer
from typer import Argument, Option

from netcog.cli.options import (
    AsJson,
    At,
    Estimating,
    RunName,
    default_storage,
    listed,
    model_flags,
    with_flags,
)
from netcog.cli.terminal import progress_bar, say, say_json, say_table
from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.believability.study import Study
    from netcog.minds.factory import MindFactory

app = typer.Typer(
    help="Have raters rank agents' answers, given with and without kinds of memory.",
    no_args_is_help=True,
)
StudyName = Annotated[str, Argument(metavar="STUDY", help="A name for the study, such as 'first'.")]


def _study(run: str, name: str) -> "Study":
    from netcog.believability.study import Study

    return Study(default_storage(), run, name)


@app.command()
@with_flags("factory", model_flags)
def ask(
    run: RunName,
    name: StudyName,
    factory: "MindFactory",
    agents: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Only these, with commas.")
    ] = None,
    at: At = None,
    estimate: Estimating = False,
) -> None:
    """Put 25 questions to each agent, under four conditions."""
    from netcog.believability.asking import Interviewer
    from netcog.believability.sheets import write_blank
    from netcog.cli.money import report_estimate
    from netcog.store.runfile import RunFile

    study = _study(run, name)
    if study.exists:
        raise NetcogError(f"The run '{run}' already has a study '{name}'. Choose another name.")
    with study.storage.using(run), RunFile.open(study.storage.folder_of(run)) as file:
        interviewer = Interviewer(study, file, factory, at, listed(agents))
        if estimate:
            report_estimate(interviewer.estimate())
            return
        with progress_bar("Interviewing") as show:
            found = interviewer.interviews(show)
        blank = write_blank(study, found.interviews)
        study.save(found)
    n_answers = sum(len(one.answers) for one in found.interviews)
    say(f"{found.mind} gave {n_answers:,} of {len(interviewer.questions):,} answers.")
    say(f"People can write their own in a copy of {blank}")
    say(f"Next: netcog believability sheets {run} {name} --count 10")


@app.command()
def add(
    run: RunName,
    name: StudyName,
    file: Annotated[Path, Argument(metavar="FILE", help="The study's blank.csv, filled in.")],
    condition: Annotated[str, Option(metavar="NAME")] = "people",
) -> None:
    """Add a condition whose answers people wrote. It is in the sheets that are made afterwards."""
    from netcog.believability.sheets import add_condition

    count = add_condition(study := _study(run, name), file.expanduser(), condition)
    say(f"The condition {condition} has {count:,} answers.")
    if study.sheets():
        say("The sheets so far are without it. Make new ones with 'netcog believability sheets'.")


@app.command()
def sheets(
    run: RunName,
    name: StudyName,
    count: Annotated[int, Option(min=0, help="How many more to make. One is for one rater.")] = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="Also write them as files.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make blind, shuffled ranking sheets, and list each sheet's address on the site."""
    from netcog.believability.sheets import export, new_sheets

    study = _study(run, name)
    new_sheets(study, count)
    rows = []
    for sheet in study.sheets():
        n_ranked = len({one.item for one in study.rankings(sheet.code) if not one.is_model})
        address = f"http://127.0.0.1:8000/rate/{quote(run)}/{quote(name)}/{sheet.code}/"
        rows.append((sheet.number, sheet.agent, f"{n_ranked} of {len(sheet.items)}", address))
        if out:
            export(study, sheet, out.expanduser())
    header = ("sheet", "agent", "ranked", "address")
    if as_json:
        say_json({"sheets": [dict(zip(header, row, strict=True)) for row in rows]})
    elif not rows:
        say("There are no sheets yet. Give --count.")
    else:
        say_table([header, *rows])
        say(
            "The addresses work while 'netcog serve' runs." + f" The files are in {out}" * bool(out)
        )


@app.command()
def read(
    run: RunName,
    name: StudyName,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Sheets that were filled in.")],
    rater: Annotated[str | None, Option(metavar="NAME", help="If a sheet names none.")] = None,
) -> None:
    """Store the rankings in sheets that raters have filled in."""
    from netcog.believability.sheets import rankings_in

    study = _study(run, name)
    study.interviews()
    # All are read before any is stored, so that a faulty file changes nothing.
    found = [(file, [*rankings_in(study, file.expanduser(), rater)]) for file in files]
    for file, rankings in found:
        n_new, hint = sum(map(study.add_ranking, rankings)), " Its column rank is empty."
        say(f"{file}: {len(rankings)} rankings, {n_new} new.{hint * (not rankings)}")


@app.command()
@with_flags("factory", model_flags)
def judge(
    run: RunName, name: StudyName, factory: "MindFactory", estimate: Estimating = False
) -> None:
    """Have a language model rank every sheet. Its rankings are reported apart, as a model's."""
    from netcog.believability.asking import Judge
    from netcog.cli.money import report_estimate
    from netcog.store.runfile import RunFile

    study = _study(run, name)
    step = study.interviews().step
    if not (all_sheets := study.sheets()):
        raise NetcogError(f"First make sheets: netcog believability sheets {run} {name} --count 10")
    with study.storage.using(run), RunFile.open(study.storage.folder_of(run)) as file:
        model = Judge(study, file, factory, step, all_sheets)
        if estimate:
            report_estimate(model.estimate())
            return
        with progress_bar("Judging") as show:
            n_usable = model.judge(study, show)
    say(f"{model.plan.mind.name} ranked {n_usable:,} of {len(model.questions):,} questions.")


@app.command()
def report(run: RunName, name: StudyName, as_json: AsJson = False) -> None:
    """Turn the rankings into ratings and tests, and write the report."""
    from netcog.believability.scoring import score

    juries, about, path = score(_study(run, name))
    if as_json:
        say_json({"juries": [one.summary() for one in juries], "about": about, "report": str(path)})
        return
    for jury in juries:
        say(jury.label)
        say_table([jury.grids()[0].header, *jury.grids()[0].rows])
        say("\n".join([*(f"{one.lead} {one.detail}" for one in jury.findings()), ""]))
    say(f"{about}\nReport: {path}")
