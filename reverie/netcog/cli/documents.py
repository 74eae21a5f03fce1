"""What `netcog graph` and `netcog scenario` share: reading documents, and making their graph."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from netcog.checks.estimate import Pricing, Rehearsal
from netcog.cli import money
from netcog.cli.options import default_storage
from netcog.cli.terminal import dollars, progress_bar, say, warn
from netcog.minds.factory import MindFactory
from netcog.minds.interface import Mind
from netcog.minds.llm.forms import FormQuestion
from netcog.minds.llm.mind import NotRecordedError
from netcog.minds.llm.transcriber import USUAL_TRANSCRIBER, Cue
from netcog.minds.settings import LOCAL_EMBEDDER, MindSettings
from netcog.scenario.by_model import REPLIES_FILE, reply_book
from netcog.scenario.graph import by_model, folder, ontology
from netcog.scenario.graph.merging import Extraction
from netcog.scenario.graph.plain import extract_plainly
from netcog.scenario.reading import Material, read_material
from netcog.store.replybook import FileBook
from netcog.store.storage import Storage
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.vocabulary import RULES


@dataclass
class Reader:
    factory: MindFactory
    transcriber: str | None = None

    @property
    def settings(self) -> MindSettings:
        settings = self.factory.settings_over(MindSettings())
        if settings.plugins or settings.provider not in (RULES, "openai"):
            raise NetcogError(f"{settings.name} cannot read documents. Use --mind openai:MODEL.")
        return settings

    @property
    def has_model(self) -> bool:
        return bool(self.settings.model)

    @contextmanager
    def spending(self) -> Iterator[None]:
        """Say what the block cost, however it ends."""
        budget = self.factory.budget
        try:
            yield
        finally:
            self.factory.close()
            if self.has_model or budget.calls:
                cost = None if budget.unpriced_calls else budget.cost
                say(f"Model calls: {budget.calls:,}. Cost: {dollars(cost)}.")

    @contextmanager
    def mind(self) -> Iterator[Mind]:
        with (
            reply_book(default_storage()) as book,
            closing(self.factory.mind(self.settings, book)) as mind,
        ):
            yield mind

    def material(self, paths: Sequence[Path], *, may_pay: bool = True) -> Material:
        name = self.transcriber or USUAL_TRANSCRIBER
        if not may_pay and name.startswith("openai:"):
            self.factory.budget.max_calls = 0

        def transcribe(path: Path) -> tuple[list[Cue], str]:
            warn(f"Hearing {path} with {name}.")
            with reply_book(default_storage()) as book:
                return self.factory.transcript(path, name, book), name

        return read_material(paths, transcribe)

    def graph_questions(self, material: Material, out: Path) -> list[FormQuestion[Any]]:
        types = folder.own_ontology(out) or ontology.USUAL
        return by_model.questions_on(material.documents, types, self.settings)

    def extraction(self, material: Material, out: Path) -> Extraction:
        own = folder.own_ontology(out)
        if self.has_model:
            with self.mind() as mind, progress_bar("Finding relations") as show:
                questions = self.graph_questions(material, out)
                return by_model.extract_by_model(questions, own or ontology.USUAL, mind, show)
        if own:
            warn(f"Note: Only a model can use {out / ontology.ONTOLOGY_FILE}. Give --mind.")
        return extract_plainly(material.documents)

    @contextmanager
    def recorded(self) -> Iterator[FileBook]:
        """The replies so far, without making a file for them."""
        storage = default_storage()
        has_replies = (storage.root / REPLIES_FILE).exists()
        with (
            TemporaryDirectory() as scratch,
            reply_book(storage if has_replies else Storage.at(scratch)) as book,
        ):
            yield book

    def estimate(self, questions: Sequence[FormQuestion[Any]], *notes: str) -> None:
        settings, rehearsal = self.settings, Rehearsal(self.settings)
        with (
            self.recorded() as book,
            closing(MindFactory(is_offline=True).mind(settings, book)) as recorded,
        ):
            for question in questions:
                if isinstance(recorded.ask(question).exception(), NotRecordedError):
                    rehearsal.measure(question)
            pricing = Pricing(settings.name, self.factory.price_of(settings.name, book), {}, 1)
        sizes = rehearsal.sizes
        money.report_estimate(pricing.estimate(sizes, sizes, LOCAL_EMBEDDER, list(notes)))


def report_graph(extraction: Extraction, out: Path) -> None:
    graph = extraction.graph
    say(f"Wrote {len(graph.nodes):,} nodes and {len(graph.edges):,} edges to {out}\n{graph.method}")
    for what, count in extraction.dropped.items():
        say(f"Dropped: {count:,} {what}.")
