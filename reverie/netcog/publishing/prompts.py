"""The templates that a language model was sent, as far as their texts are still known."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from netcog.minds.settings import MindSettings
from netcog.minds.templates import bundled_prompts, prompt_version
from netcog.store.runfile import Checkpoint
from netcog_analysis.base.output import write_text
from netcog_analysis.data.provenance import Provenance


def write_prompts(
    folder: Path,
    waves: Sequence[Provenance],
    wave_minds: Sequence[MindSettings],
    checkpoints: Sequence[Checkpoint],
) -> list[str]:
    """Return the names of those that were bundled with another netcog, and so cannot be written."""
    bundled = {name: path.read_text("utf-8") for name, path in bundled_prompts().items()}
    known = [*bundled.values(), *(text for one in wave_minds for text in one.overrides.values())]
    by_digest = {sha256(text.encode()).hexdigest(): text for text in known}
    used = {
        (name, by_digest.get(digest))
        for wave in waves
        if wave.record.get("sampling")
        for name, digest in wave.record["prompts"].items()
    }
    current = prompt_version()
    for one in (one for one in checkpoints if one.config.mind.model):
        texts = (bundled if one.prompt_version == current else {}) | one.config.mind.overrides
        used |= {(name, texts.get(name)) for name in bundled if name.startswith("town_")}
    seen = Counter[str]()
    for name, text in sorted((name, text) for name, text in used if text is not None):
        seen[name] += 1
        write_text(folder / (f"{seen[name]}-" * (seen[name] > 1) + Path(name).name), text)
    return sorted(name for name, text in used if text is None)
