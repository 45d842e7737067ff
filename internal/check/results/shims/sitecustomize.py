"""Adds locum's reporting to pytest and unittest when they are imported.

Every Python in a check loads this, so it imports nothing until then. It takes
itself off sys.path, and loads the sitecustomize module that it stands in front of.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

HERE = os.path.dirname(__file__)
SHIM = "_locum_results"
HOOKS = {"_pytest.config": "hook_pytest", "unittest": "hook_unittest"}


class Finder:
    """Finds the shim, and has it called once a runner's module has been loaded."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != SHIM and name not in HOOKS:
            return None
        from importlib.machinery import PathFinder

        if name == SHIM:
            return PathFinder.find_spec(name, [HERE])
        spec = PathFinder.find_spec(name, path, target)
        if spec is None or spec.loader is None:
            return None
        load = spec.loader.exec_module

        def load_and_hook(module: ModuleType) -> None:
            load(module)
            getattr(__import__(SHIM), HOOKS[name])(module)

        spec.loader.exec_module = load_and_hook  # type: ignore[method-assign]
        return spec


def load_next() -> None:
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


sys.path[:] = [entry for entry in sys.path if entry != HERE]
sys.meta_path.insert(0, Finder())
load_next()
