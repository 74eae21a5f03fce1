"""Flags that several commands share. Typer has no option groups, so a decorator splices them in."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.minds.factory import MindFactory
    from netcog.store.storage import Storage
    from netcog.survey.request import WaveRequest

Command = Callable[..., None]

RunName = Annotated[str, Argument(metavar="RUN", show_default=False)]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int | None, Option(help="For a new run. Default: the parent's, or 0.")]
At = Annotated[int | None, Option(metavar="STEP", help="An earlier step, instead of the latest.")]
TownChanges = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting of the town, such as gossip=false."),
]
Estimating = Annotated[bool, Option("--estimate", help="Say what it would cost, and do nothing.")]


def _load_plugins(given: list[str] | None) -> None:
    if given:
        from netcog.core.loading import load_plugins

        load_plugins(given)


Plugins = Annotated[
    list[str] | None,
    Option(
        "--plugin",
        metavar="FILE",
        help="Load a plug-in's .py file or module. May be repeated.",
        envvar="NETCOG_PLUGINS",
        callback=_load_plugins,
    ),
]
"""They are loaded as the flag is read, so a command need only declare it."""


def default_storage() -> "Storage":
    from netcog.store.storage import Storage

    return Storage.at()


def change_town(factory: "MindFactory", changes: list[str] | None) -> None:
    town = dict(factory.choices.town)
    for change in changes or ():
        key, is_whole, value = change.partition("=")
        if not is_whole:
            raise NetcogError(f"--set {change} lacks a value. Write it as in --set gossip=false.")
        town[key] = value.strip()
    factory.choices = factory.choices.updated({"town": town})


def _in(panel: str, help_: str, metavar: str | None = None, **more: Any) -> Any:
    return Option(help=help_, metavar=metavar, rich_help_panel=panel, **more)


def model_flags(
    mind: Annotated[
        str | None,
        _in(
            "Mind",
            "rules, openai:MODEL or a plug-in's. For a wave, also hf:MODEL, or a stand-in: "
            "oracle, exposed, ego, random or echo.",
        ),
    ] = None,
    settings: Annotated[
        Path | None, _in("Mind", "A TOML file of these flags.", "FILE", envvar="NETCOG_SETTINGS")
    ] = None,
    temperature: Annotated[float | None, _in("Mind", "Default: the server's.")] = None,
    top_p: Annotated[float | None, _in("Mind", "Default: the server's.")] = None,
    reasoning_effort: Annotated[
        str | None, _in("Mind", "Such as low, for models that think.")
    ] = None,
    context_tokens: Annotated[
        int | None, _in("Mind", "Prompts are cut to fit. Default: 4096.")
    ] = None,
    extra_body: Annotated[
        str | None, _in("Mind", "More fields for every request to the server.", "JSON")
    ] = None,
    max_tokens: Annotated[int | None, _in("Mind", "Raise every reply's cap to this.")] = None,
    prompts: Annotated[Path | None, _in("Mind", "A folder of your own prompts.", "DIR")] = None,
    embedder: Annotated[str | None, _in("Mind", "wordllama (the default) or openai:MODEL.")] = None,
    base_url: Annotated[str | None, _in("Endpoint", "Default: OPENAI_BASE_URL.", "URL")] = None,
    concurrency: Annotated[int | None, _in("Endpoint", "Calls at once. Default: 16.")] = None,
    timeout: Annotated[float | None, _in("Endpoint", "Seconds for one call. Default: 120.")] = None,
    max_fallback_share: Annotated[
        float | None, _in("Endpoint", "Stop when more replies fail. Default: 0.25; in a wave, 0.5.")
    ] = None,
    price_in: Annotated[float | None, _in("Money", "A million prompt tokens.", "USD")] = None,
    price_out: Annotated[float | None, _in("Money", "A million reply tokens.", "USD")] = None,
    price_cached: Annotated[float | None, _in("Money", "A million cached tokens.", "USD")] = None,
    price_embedding: Annotated[float | None, _in("Money", "A million embedded.", "USD")] = None,
    max_cost: Annotated[
        float | None, _in("Money", "Save and stop before spending more.", "USD")
    ] = None,
    max_calls: Annotated[int | None, _in("Money", "Save and stop after this many calls.")] = None,
    plugin: Plugins = None,
) -> "MindFactory":
    given = {name: value for name, value in locals().items() if name not in ("settings", "plugin")}
    from netcog.minds.factory import MindFactory
    from netcog.minds.settings import read_choices

    return MindFactory(read_choices(settings, given))


def wave_flags(
    at: At = None,
    instruments: Annotated[
        list[str] | None, _in("Wave", "Only these, with commas.", "NAMES")
    ] = None,
    instrument_file: Annotated[Path | None, _in("Wave", "Your own instruments.", "FILE")] = None,
    statement: Annotated[
        list[str] | None, _in("Wave", "Also ask who has heard this, such as a foil.", "LABEL=TEXT")
    ] = None,
    respondents: Annotated[
        list[str] | None, _in("Wave", "Only these, with commas.", "NAMES")
    ] = None,
    sample: Annotated[
        bool | None,
        Option(
            "--sample/--full",
            help="Ask a sample, or all about all. Default: a sample past 30 agents.",
            rich_help_panel="Sample",
        ),
    ] = None,
    sample_respondents: Annotated[
        int | None, _in("Sample", "How many to ask, beside the targets. Default: 30.", "N")
    ] = None,
    sample_people: Annotated[
        int | None, _in("Sample", "How many others each is asked about. Default: 20.", "N")
    ] = None,
    cover: Annotated[
        list[str] | None, _in("Sample", "Ask everyone about these targets to be.", "NAMES")
    ] = None,
    tie_form: Annotated[
        str | None,
        _in("Wave", "recall, checklist or pairwise. Default: as before, or recall.", "FORM"),
    ] = None,
    pairwise: Annotated[bool | None, _in("Wave", "Short for --tie-form pairwise.")] = None,
    roster: Annotated[bool | None, _in("Wave", "Show each person's job and home.")] = None,
    reading_check: Annotated[
        bool | None, _in("Wave", "Also ask a model 20 planted tie questions.")
    ] = None,
    biography: Annotated[bool | None, _in("Wave", "Show respondents their biography.")] = None,
    times: Annotated[bool | None, _in("Wave", "Show the time, and that of each memory.")] = None,
    conversations: Annotated[
        bool | None, _in("Wave", "Retrieve memories of conversations.")
    ] = None,
    memories: Annotated[bool | None, _in("Wave", "Retrieve any memories at all.")] = None,
    max_memories: Annotated[
        int | None, _in("Wave", "Retrieve this many for each question.", "N")
    ] = None,
    retriever: Annotated[
        str | None,
        _in("Wave", "How memories are found, such as graph. Default: the run's.", "NAME"),
    ] = None,
    all_relevant: Annotated[
        bool | None, _in("Wave", "Supply every memory of the ties asked about.")
    ] = None,
    renamed: Annotated[bool | None, _in("Wave", "Give everyone an unrelated name.")] = None,
    paraphrase: Annotated[bool | None, _in("Wave", "Ask in other words.")] = None,
    window: Annotated[
        int | None, _in("Wave", "How far back micro_tie_recent asks.", "STEPS")
    ] = None,
    diagnostics: Annotated[
        bool | None, _in("Wave", "Write what was retrieved, and what could be known.")
    ] = None,
    retrieval_log: Annotated[
        bool | None, _in("Wave", "Write the largest of those files, the retrieval scores.")
    ] = None,
    retry_failed: Annotated[
        bool,
        Option(
            "--retry-failed", help="Ask a wave's failed questions again.", rich_help_panel="Wave"
        ),
    ] = False,
) -> "WaveRequest":
    flags = locals()
    from netcog.survey.options import SWITCHES
    from netcog.survey.request import WaveRequest
    from netcog.survey.sizing import SampleRequest
    from netcog.survey.statements import typed_statements

    asks_news = bool(statement and instruments)
    return WaveRequest(
        at=at,
        instruments=[*listed(instruments), *["news"] * asks_news],
        instrument_file=instrument_file,
        respondents=listed(respondents),
        switches={name: flags[name] for name in SWITCHES if flags[name] is not None},
        tie_form=tie_form,
        retry_failed=retry_failed,
        window=window,
        max_memories=max_memories,
        retriever=retriever,
        sample=SampleRequest(sample, sample_respondents, sample_people, listed(cover)),
        statements=typed_statements(statement or ()),
    )


def listed(values: list[str] | None) -> list[str]:
    """The values of a flag that may be repeated, or may hold commas."""
    return [part for value in values or () for part in value.split(",")]


def with_flags(parameter: str, group: Callable[..., object]) -> Callable[[Command], Command]:
    """Give a command the flags of `group`, and pass it what `group` makes of them."""
    flags = inspect.signature(group).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def spliced(**values: Any) -> None:
            made = group(**{name: values.pop(name) for name in flags})
            command(**values, **{parameter: made})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != parameter]
        merged = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *flags.values())]
        spliced.__dict__["__signature__"] = inspect.Signature(merged)
        spliced.__annotations__ = {p.name: p.annotation for p in merged}
        return spliced

    return decorate
