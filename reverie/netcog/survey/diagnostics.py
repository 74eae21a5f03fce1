"""What a wave retrieved, and what its respondents could have known."""

from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

from pydantic_core import to_json

from netcog.memory.retrieval import Recall
from netcog.survey.exposure import exposure_rows
from netcog.survey.questionnaire import Item, QuestionWriter
from netcog.survey.tie_memories import TieMemories
from netcog.survey.wave_files import heading_of
from netcog_analysis.base import formats
from netcog_analysis.base.output import replacing, write_csv

_LONGEST_KEY = 200
_SCORE_NAMES = ("recency_score", "relevance_score", "importance_score", "final_score")


class Diagnostics:
    def __init__(self, writer: QuestionWriter) -> None:
        self.n_retrievals = 0
        self._writer, self._lines = writer, TemporaryFile()  # noqa: SIM115 - `close` closes it
        self._tie_memories = TieMemories(writer.snapshot, writer.plan)
        self._respondent = ""
        self._held: dict[str, list[bytes]] = {}
        """One respondent's lines, held back to be written instrument by instrument."""

    def note(self, item: Item) -> None:
        self.n_retrievals += 1
        options, question = self._writer.plan.options, item.questions[0]
        if options.logs_retrievals:
            if question.persona.name != self._respondent:
                self._file_held_lines()
                self._respondent = question.persona.name
            line = _retrieval(self._respondent, next(iter(item.about), None), item.recall)
            text = to_json(heading_of(self._writer) | line) + b"\n"
            self._held.setdefault(question.instrument, []).append(text)
        if options.diagnostics and item.about:
            self._tie_memories.note(question, item.about)

    def _file_held_lines(self) -> None:
        for lines in self._held.values():
            self._lines.writelines(lines)
        self._held.clear()

    def write(self, survey_dir: Path) -> dict[str, int]:
        """Write the files. Return their row counts, so that readers can detect truncation."""
        plan = self._writer.plan
        retrievals, exposure, memories = [
            path_of(survey_dir, plan.wave)
            for path_of in (
                formats.diagnostics_path,
                formats.exposure_path,
                formats.tie_memories_path,
            )
        ]
        if not plan.options.diagnostics:
            return {}
        if plan.options.retrieval_log:
            self._file_held_lines()
            self._lines.seek(0)
            with replacing(retrievals) as scratch, scratch.open("wb") as target:
                copyfileobj(self._lines, target)
        exposed, held = (
            exposure_rows(self._writer.snapshot.past, plan),
            [*self._tie_memories.rows()],
        )
        for path, columns, rows in (
            (exposure, formats.EXPOSURE_COLUMNS, exposed),
            (memories, formats.TIE_MEMORY_COLUMNS, held),
        ):
            write_csv(path, columns, ((plan.wave, plan.step, *row) for row in rows))
        return {"n_exposure_rows": len(exposed), "n_tie_memory_rows": len(held)}

    def close(self) -> None:
        self._lines.close()


def _retrieval(respondent: str, person: str | None, recall: Recall) -> dict[str, object]:
    nodes = []
    for memory, scores in zip(recall.memories, recall.scores, strict=True):
        subject, predicate, object_ = memory.triple
        searched = f"{memory.text}\n{subject}\n{object_}".casefold()
        nodes.append(
            {
                "node_id": f"node_{memory.id}",
                "node_type": memory.kind,
                "subject": subject,
                "predicate": predicate,
                "object": object_,
                "embedding_key_trunc": memory.text[:_LONGEST_KEY],
                **{name: round(score, 6) for name, score in zip(_SCORE_NAMES, scores, strict=True)},
                "mentions_query_target": None if person is None else person.casefold() in searched,
                "is_self_mention": respondent.casefold() in searched,
            }
        )
    return {
        "respondent": respondent,
        "focal_query": recall.query,
        "query_target_person": person,
        "n_candidates": recall.n_candidates,
        "n_returned": len(nodes),
        "nodes": nodes,
    }
