"""Network-cognition experiments on a town of generative agents.

`__all__` is the public interface; of the submodules, only `netcog.ext` is public.
"""

from typing import TYPE_CHECKING

from netcog_analysis.base.errors import NetcogError

if TYPE_CHECKING:
    from netcog.api import Run, open_run, run_experiment, start_run

__all__ = ["NetcogError", "Run", "open_run", "run_experiment", "start_run"]


def __getattr__(name: str) -> object:
    """Import the simulation on first use, so that `netcog --help` does not pay for it."""
    if name in __all__:
        from netcog import api

        return getattr(api, name)
    raise AttributeError(f"module 'netcog' has no attribute '{name}'")
