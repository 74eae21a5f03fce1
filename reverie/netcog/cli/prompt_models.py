"""The prompt's commands about language models: `mind`, `estimate`, `budget` and waves."""

import shlex
from typing import Annotated

import typer

from netcog.checks.estimate import estimate_run, estimate_wave
from netcog.cli import money, operations
from netcog.cli.options import Estimating, wave_flags, with_flags
from netcog.cli.session import Session
from netcog.minds.llm.budget import Budget
from netcog.store.ledger import spending_of
from netcog.survey.request import WaveRequest
from netcog_analysis.base.errors import NetcogError

_BUDGET_USAGE = "Write: budget cost USD, budget calls N, budget price IN OUT, or budget none"


def mind(session: Session, name: str) -> None:
    run = session.run
    if name:
        with run.factory.with_mind(name, run.world.config.mind.name) as factory:
            run.adopt_choices()
            adopted = factory.choices
        run.factory.choices = adopted
    operations.report_mind(run)


def budget(session: Session, typed: str) -> None:
    """Setting a limit starts the count afresh."""
    factory = session.run.factory
    match typed.casefold().replace("$", "").split():
        case []:
            money.report_spending(spending_of(session.run.file))
            changes: dict[str, object] = {}
        case ["none" | "off"]:
            changes = {"max_cost": None, "max_calls": None}
        case ["calls", number]:
            changes = {"max_calls": number}
        case ["price", tokens_in, tokens_out]:
            changes = {"price_in": tokens_in, "price_out": tokens_out}
        case ["cost", amount] | [amount] if amount[0] in "0123456789.-":
            changes = {"max_cost": amount}
        case _:
            raise NetcogError(f"Cannot read 'budget {typed}'. {_BUDGET_USAGE}")
    factory.choices = factory.choices.updated(changes)
    if changes.keys() & {"max_cost", "max_calls"}:
        factory.budget = Budget(factory.choices.max_cost, factory.choices.max_calls)
    if "price_in" in changes:
        operations.report_mind(session.run)
    money.report_budget(factory.budget)


def estimate(session: Session, typed: str) -> None:
    run = session.run
    match typed.casefold().split():
        case ["survey", *_]:
            survey(session, f"{typed[len('survey') :]} --estimate")
        case ["run", steps] | [steps] if steps.isdecimal():
            money.report_estimate(estimate_run(run.storage, run.name, int(steps), run.factory))
        case _:
            raise NetcogError("Write: estimate run N, or estimate survey [WAVE]")


def controls(session: Session, typed: str) -> None:
    run, words = session.run, typed.replace(",", " ").split()
    wave, *names = [word for word in words if word != "--estimate"] or [""]
    operations.controls(
        run.storage, run.name, wave, names, run.factory, estimate="--estimate" in words
    )


def survey(session: Session, typed: str) -> None:
    """Takes the wave flags of `netcog survey`, read by the same parser."""
    run = session.run
    parser = typer.Typer(add_completion=False)

    @parser.command("survey")
    @with_flags("request", wave_flags)
    def take(
        request: WaveRequest,
        wave: Annotated[str, typer.Argument()] = f"step_{run.world.state.step}",
        mind: Annotated[str | None, typer.Option(help="Another mind, for this wave.")] = None,
        estimate: Estimating = False,
    ) -> None:
        with run.factory.with_mind(mind, run.world.config.mind.name) as factory:
            try:
                if estimate:
                    money.report_estimate(
                        estimate_wave(run.storage, run.name, wave, request, factory)
                    )
                else:
                    operations.report_wave(
                        operations.survey(run.storage, run.name, wave, request, factory)
                    )
            except KeyboardInterrupt as interrupt:
                interrupts.append(interrupt)  # Typer would turn it into an exit code.

    interrupts: list[KeyboardInterrupt] = []
    words = shlex.shlex(typed, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    try:
        arguments = list(words)
    except ValueError:
        raise NetcogError(f"A quote is left open in 'survey {typed}'. Close it.") from None
    try:
        typer.main.get_command(parser).main(arguments, "survey", standalone_mode=False)
    except Exception as error:
        if not hasattr(error, "format_message"):
            raise
        raise NetcogError(f"{error.format_message()} 'survey --help' lists the flags.") from None
    if interrupts:
        raise interrupts[0]
