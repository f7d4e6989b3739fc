"""The section on how a run was made: its data, timed runs, machines and tables."""

from collections.abc import Iterator

from harness.report.document import Block, Code, Heading, Paragraph, Table
from harness.report.wording import count, listed, minute, seconds, size, timed_runs
from harness.results.model import Result


def blocks(result: Result) -> Iterator[Block]:
    yield Heading("Method")
    yield Paragraph(_subject(result))
    yield Paragraph(
        "Each round times every layout once, with Hive's caches off. Layouts are compared round by "
        "round, with a paired t-test of the logarithms of their times. The interval contains the "
        "true ratio in at least 95 of 100 benchmarks, even those that stop early. A layout counts "
        "as faster if it gains over 10% and its whole interval is above 1×, or if it is twice as "
        "fast in every round. The control query is fixed work that shows the cluster's own speed. "
        "The figures apply only to this data size, cluster and mix of queries."
    )
    yield Table(["Item", "Value"], list(_circumstances(result)))
    settings = "\n".join(f"{name} = {value}" for name, value in result.environment.settings.items())
    yield Code(settings, "Settings that differ from Apache's defaults")
    for layout in result.layouts:
        yield Code(layout.ddl, f"DDL of {layout.label}")


def _subject(result: Result) -> str:
    dataset = result.dataset
    files = count(dataset.files, "generated file" if dataset.origin == "generated" else "file")
    taken = (
        f"where {dataset.filter}" if dataset.filter else f"with {dataset.rejected_rows:,} rejected"
    )
    stopped = " A layout was not timed again once it could no longer change the recommendation."
    return (
        f"The data is {count(dataset.rows, 'row')} from {files} ({size(dataset.bytes)}), {taken}. "
        f"Timed runs per query and layout: {timed_runs(result)}, on {listed(result.run.engines)}, "
        f"after a warm-up.{stopped if result.run.stops_early else ''}"
    )


def _circumstances(result: Result) -> Iterator[list[str]]:
    environment = result.environment
    kind = [environment.provider, environment.address, environment.profile, environment.metastore]
    yield ["Started", minute(result.run.started)]
    if result.run.commit:
        yield ["Commit", result.run.commit]
    yield ["Cluster", ", ".join(filter(None, kind))]
    if environment.workers and environment.cores:
        cores = f"{count(environment.cores, 'core')} of {environment.processor}"
        yield ["Machines", f"{count(environment.workers, 'worker')}, on {cores}"]
        master, yarn = environment.memory_mb, environment.yarn_memory_mb
        yield ["Memory", f"{master:,} MB on the master, {yarn:,} MB in YARN"]
    else:
        yield ["Machines", "unknown"]
    yield ["Versions", ", ".join(f"{name} {each}" for name, each in environment.versions.items())]
    yield ["Time to read the source", seconds(result.run.read_seconds)]
    yield ["Fingerprint of the rows", result.dataset.fingerprint[:16]]
    for control in result.controls:
        if times := control.seconds:
            spread = f"from {seconds(min(times))} to {seconds(max(times))}"
            name = f"Control query on {control.engine}"
            yield [name, f"median {seconds(control.median)}, {spread}"]
