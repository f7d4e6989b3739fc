"""The harness for Python programs. docs/api.md is its manual."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from harness.errors import (
    CheckFailedError,
    HarnessError,
    InputError,
    TableRefusedError,
    UnavailableError,
    UnfinishedChangeError,
)
from harness.progress import Progress
from harness.terminal_progress import TerminalProgress

if TYPE_CHECKING:
    from harness.api.advice import Advice, advise
    from harness.api.benchmarks import Benchmark, bench
    from harness.api.changes import ChangePlan, apply, clean, compact, recover, undo
    from harness.api.comparisons import compare
    from harness.api.plans import SavedPlan, apply_plan, clean_expired, plan, status
    from harness.api.surveys import survey
    from harness.api.workloads import NewWorkload, ReadingOptions, init

__all__ = [
    "Advice",
    "Benchmark",
    "ChangePlan",
    "CheckFailedError",
    "HarnessError",
    "InputError",
    "NewWorkload",
    "Progress",
    "ReadingOptions",
    "SavedPlan",
    "TableRefusedError",
    "TerminalProgress",
    "UnavailableError",
    "UnfinishedChangeError",
    "advise",
    "apply",
    "apply_plan",
    "bench",
    "clean",
    "clean_expired",
    "compact",
    "compare",
    "init",
    "plan",
    "recover",
    "status",
    "survey",
    "undo",
]
# Together they take seconds to import, so each is imported when it is first used.
_MODULES = {
    "advice": ("Advice", "advise"),
    "benchmarks": ("Benchmark", "bench"),
    "changes": ("ChangePlan", "apply", "clean", "compact", "recover", "undo"),
    "comparisons": ("compare",),
    "plans": ("SavedPlan", "apply_plan", "clean_expired", "plan", "status"),
    "surveys": ("survey",),
    "workloads": ("NewWorkload", "ReadingOptions", "init"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"{__name__} has no {name}.")
