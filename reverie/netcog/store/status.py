"""Where a run stands, read without loading its world or taking its lock."""

from dataclasses import asdict
from typing import Any

from netcog.store.imported import import_of
from netcog.store.ledger import spending_of, total_cost
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.store.survey_folder import survey_dir_of, wave_steps


def status_of(storage: Storage, name: str) -> dict[str, Any]:
    """Plain data, as `netcog status --json` prints it. Keys may be added, never taken away."""
    with RunFile.open(storage.folder_of(name)) as file:
        checkpoint = file.checkpoint()
        summary = checkpoint.summary
        spending, imported = spending_of(file), import_of(file)
        return {
            "run": name,
            "parent": file.lineage.parent,
            "parent_step": file.lineage.parent_step,
            **({"imported_at_step": imported.step} if imported else {}),
            "mind": checkpoint.config.mind.name,
            "embedder": checkpoint.config.embedder,
            "plugins": [asdict(stamp) for stamp in checkpoint.config.plugins],
            "seed": checkpoint.config.seed,
            "step": checkpoint.step,
            "sim_time": summary.sim_time,
            "agents": summary.agents,
            "conversations": summary.conversations,
            "isolated": list(summary.isolated),
            "removed": list(summary.removed),
            "closed": list(summary.closed),
            "waves": wave_steps(file),
            "model_calls": sum(line.calls for line in spending),
            "fallbacks": summary.fallbacks,
            "cost_usd": total_cost(spending),
            "state_hash": summary.state_hash,
            "survey_dir": str(survey_dir_of(file)),
        }
