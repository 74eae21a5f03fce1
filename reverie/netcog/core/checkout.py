"""The clone that this code runs from, whose folders hold the user's own files."""

from pathlib import Path


def checkout_root() -> Path | None:
    """None if netcog was installed as a wheel."""
    root = Path(__file__).resolve().parents[3]
    return root if (root / "environment" / "frontend_server").is_dir() else None
