"""The global generators of `random` and NumPy, which careless bots use, made repeatable."""

import random
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

IMPORT_SEED = 0  # for what a bot draws while it is imported, once for all its matches


class _SeedOnImport:
    """Seeds `numpy.random` as it is imported, since importing it for every bot would be slow."""

    seed: int | None = None

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "numpy.random" or self.seed is None:
            return None
        spec: Any = PathFinder.find_spec(name, path)
        if spec is None:  # not the real NumPy
            return None
        run = spec.loader.exec_module

        def run_then_seed(module: ModuleType) -> None:
            run(module)
            module.seed(self.seed)

        spec.loader.exec_module = run_then_seed
        return spec  # type: ignore[no-any-return]


on_import = _SeedOnImport()
sys.meta_path.insert(0, on_import)


def seed(value: int) -> None:
    """Seed both generators, NumPy's whenever it is imported."""
    random.seed(value)
    on_import.seed = value
    if numpy := sys.modules.get("numpy.random"):
        numpy.seed(value)


def state() -> tuple[Any, Any, int | None]:
    """The state of both generators, for `restore`."""
    numpy = sys.modules.get("numpy.random")
    return random.getstate(), numpy and numpy.get_state(legacy=False), on_import.seed


def restore(saved: tuple[Any, Any, int | None]) -> None:
    """Put both generators back as they were."""
    ours, numpys, on_import.seed = saved
    random.setstate(ours)
    if numpy := sys.modules.get("numpy.random"):
        with suppress(ValueError):  # a bot has changed the kind of generator
            numpy.set_state(numpys) if numpys else numpy.seed()
