"""The differences between two benchmark runs in data, machine, software and SQL."""

import re
from collections.abc import Iterator, Mapping

from harness.results import statistics
from harness.results.model import Environment, MeasuredLayout, Result

MACHINE = ("provider", "address", "processor", "workers", "cores")
MEMORY = ("memory_mb", "yarn_memory_mb")
FINGERPRINT = re.compile(r"(?<=[_/])[0-9a-f]{12}\b")


def of_job(base: Result, new: Result) -> str | None:
    """Return the reason why two runs cannot be compared, if there is one."""
    if base.dataset.fingerprint != new.dataset.fingerprint:
        old, current = (
            f"{d.rows:,} rows of {d.name} ({d.origin}, fingerprint {d.fingerprint[:12]})"
            for d in (base.dataset, new.dataset)
        )
        return (
            f"The runs read different source rows: the base run read {old}, and the new run "
            f"{current}. Repeat both runs on the same source."
        )
    for name, value in base.parameters.items():
        if new.parameters.get(name, value) != value:
            return (
                f"The runs have different parameters: {name} is {value!r} in the base run and "
                f"{new.parameters[name]!r} in the new run. Repeat both with the same --param."
            )
    return None


def of_machine(base: Environment, new: Environment) -> list[str]:
    values = {name: (getattr(base, name), getattr(new, name)) for name in (*MACHINE, *MEMORY)}
    return [
        f"{name} {old} → {current}"
        for name, (old, current) in values.items()
        if (
            statistics.far_apart(old, current)
            if name in MEMORY and old and current
            else old != current
        )
    ]


def of_software(base: Environment, new: Environment) -> list[str]:
    """List the changed versions and settings, which can affect every query at once."""
    return [
        *_changed(base.versions, new.versions),
        *_changed({"profile": base.profile}, {"profile": new.profile}),
        *_changed({"metastore": base.metastore}, {"metastore": new.metastore}),
        *_changed(base.settings, new.settings),
    ]


def of_environment(base: Environment, new: Environment) -> list[str]:
    """List every difference, however small."""
    before, after = (
        x.model_dump(exclude={"versions", "settings"}) | x.versions | x.settings
        for x in (base, new)
    )
    return list(_changed(before, after))


def of_texts(base: Result, new: Result) -> dict[str, tuple[str, str]]:
    """Return the old and new text of each query and DDL that was edited between the runs."""
    before, after = (
        {f"the SQL of {query.name}": query.sql for query in run.queries}
        | {f"the DDL of {layout.label}": plain_ddl(layout) for layout in run.layouts}
        for run in (base, new)
    )
    return {name: (before[name], x) for name, x in after.items() if before.get(name, x) != x}


def plain_ddl(layout: MeasuredLayout) -> str:
    """Return the DDL without the fingerprints in its names, which change between releases."""
    return FINGERPRINT.sub("…", layout.ddl)


def between(base: Result, new: Result) -> list[str]:
    environments = base.environment, new.environment
    return [*of_software(*environments), *of_texts(base, new), *of_machine(*environments)]


def _changed(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    for name in sorted({*before, *after}):
        if before.get(name) != after.get(name):
            yield f"{name} {before.get(name, 'unset')} → {after.get(name, 'unset')}"
