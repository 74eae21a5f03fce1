"""Loading the plug-ins that a user names, and carrying them to other processes."""

import copyreg
import dataclasses
import linecache
import pickle
import sys
import threading
from collections.abc import Iterable
from hashlib import sha256
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from types import ModuleType

from netcog.core import registry
from netcog.core.registry import Extension
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.text_files import read_text

_files: dict[str, str] = {}
"""The text of each file that is loaded, by its whole path."""
_loading = threading.RLock()


def load_plugins(given: Iterable[str | PathLike[str]], folder: Path = Path()) -> list[Extension]:
    """Load modules, or `.py` files relative to `folder`. Returns the extensions that they add."""
    modules = [_load(fspath(one), folder) for one in given]
    return [one for one in registry.plugins() if _is_in(one, modules)] if modules else []


def _load(given: str, folder: Path) -> str:
    """Returns the name of its module."""
    path = folder / Path(given).expanduser()
    if given.casefold().endswith(".py"):
        module = _run_file(str(path.resolve()), read_text(path, max_megabytes=1))
        if not any(_is_in(one, [module]) for one in registry.plugins()):
            raise NetcogError(
                f"{path} adds nothing. Mark a function or a class with @ext.mind, or with another "
                f"of {', '.join(registry.KINDS[1:])}."
            )
        return module
    try:
        if all(part.isidentifier() for part in given.split(".")):
            return import_module(given).__name__
    except (Exception, SystemExit) as error:
        if not (isinstance(error, ModuleNotFoundError) and given.startswith(error.name or " ")):
            raise registry.blamed(f"importing {given}", error) from error
    hint = f" Did you mean '{given}.py'?" if Path(f"{path}.py").exists() else ""
    raise NetcogError(f"The plug-in '{given}' is neither a .py file nor an installed module.{hint}")


def _is_in(extension: Extension, modules: Iterable[str]) -> bool:
    return f"{extension.target.__module__}.".startswith(tuple(f"{name}." for name in modules))


def _module_for(path: str) -> str:
    """A module name for a file. It is no real one, so a file called `random.py` hides nothing."""
    return f"_netcog_plugin_{sha256(path.encode()).hexdigest()[:12]}"


def _run_file(path: str, text: str) -> str:
    name = _module_for(path)
    with _loading:
        if _files.get(path) == text:
            return name
        _files.pop(path, None)
        registry.forget(name)
        sys.modules[name] = module = ModuleType(name)
        module.__file__ = path
        # Tracebacks and digests read this text, also on a machine that lacks the file.
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        try:
            exec(compile(text, path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            registry.forget(name)
            is_beside = (
                isinstance(error, ImportError) and Path(path).with_stem(error.name or "_").exists()
            )
            if is_beside:
                error.add_note("A plug-in file stands alone. Merge the two, or install a package.")
            raise registry.blamed(f"loading {Path(path).name}", error) from error
        _files[path] = text
    return name


@dataclasses.dataclass(frozen=True)
class Shipment:
    """A value for another process, with every plug-in that this one has.

    Files go as text, and whatever a script or a notebook defines goes by value. A module goes by
    name, so the other side must have it installed.
    """

    files: dict[str, str]
    pickled: bytes

    @classmethod
    def of(cls, value: object) -> "Shipment":
        import cloudpickle

        # A dataclass that goes by value would get its own copy of this marker, and so defaults.
        copyreg.pickle(type(dataclasses.MISSING), lambda _: (getattr, (dataclasses, "MISSING")))
        from_files = [*map(_module_for, _files)]
        others = [one for one in registry.plugins() if not _is_in(one, from_files)]
        try:
            return cls(dict(_files), cloudpickle.dumps((others, value)))
        except (pickle.PicklingError, TypeError) as error:
            raise NetcogError(
                f"A plug-in cannot be sent to other processes: {error}. Put it in a file of its "
                "own, or use one job."
            ) from error

    def open(self) -> object:
        with _loading:
            # A cluster's worker may still hold another experiment's files, with the same names.
            for path in _files.keys() - self.files.keys():
                registry.forget(_module_for(path))
                del _files[path]
            for path, text in self.files.items():
                _run_file(path, text)
            try:
                others, value = pickle.loads(self.pickled)
            except ImportError as error:
                raise NetcogError(
                    f"A worker cannot import a plug-in: {error}. Install it there, or give the "
                    "plug-in as a file."
                ) from error
            for extension in others:
                registry.adopt(extension)
        return value
