"""How a run was made: its data, its samples, its machines and its tables."""

from collections.abc import Iterator

from harness.report.document import Block, Code, Heading, Paragraph, Table
from harness.report.wording import count, listed, minute, samples, seconds, size
from harness.results.model import Environment, Result


def blocks(result: Result) -> Iterator[Block]:
    yield Heading("Method")
    yield Paragraph(_subject(result))
    yield Paragraph(
        "The layouts take turns in each round, with Hive's caches off, and are compared round by "
        "round with a paired t-test of the logarithms. Its interval holds the true ratio in at "
        "least 95 of 100 runs, after whichever round the run stops. A difference counts if it is "
        "over 10% and the interval rules out chance, or if it is twofold in every round. The "
        "figures say nothing of another size, cluster or mix of queries."
    )
    yield Table(["What", "Value"], list(_circumstances(result)))
    settings = "\n".join(f"{name} = {value}" for name, value in result.environment.settings.items())
    yield Code(settings, "Settings that differ from Apache's defaults")
    for layout in result.layouts:
        yield Code(layout.ddl, f"DDL of {layout.label}")


def _subject(result: Result) -> str:
    dataset = result.dataset
    files = count(dataset.files, "generated file" if dataset.origin == "generated" else "file")
    taken = f"where {dataset.filter}" if dataset.filter else f"{dataset.rejected_rows:,} rejected"
    stopped = " A layout got no more once the choice no longer hung on it."
    return (
        f"{count(dataset.rows, 'row')} from {files} ({size(dataset.bytes)}), "
        f"{taken}. Samples a cell: {samples(result)}, on "
        f"{listed(result.run.engines)}, after a warm-up.{stopped if result.run.stops_early else ''}"
    )


def _circumstances(result: Result) -> Iterator[list[str]]:
    environment = result.environment
    kind = [environment.provider, environment.address, environment.profile, environment.metastore]
    yield ["Started", minute(result.run.started)]
    if result.run.commit:
        yield ["Commit", result.run.commit]
    yield ["Cluster", ", ".join(filter(None, kind))]
    yield from _machines(environment)
    yield ["Versions", ", ".join(f"{name} {each}" for name, each in environment.versions.items())]
    yield ["Reading the source", seconds(result.run.read_seconds)]
    yield ["Fingerprint of the rows", result.dataset.fingerprint[:16]]
    for control in result.controls:
        if times := control.seconds:
            spread = f"from {seconds(min(times))} to {seconds(max(times))}"
            yield [f"Control on {control.engine}", f"median {seconds(control.median)}, {spread}"]


def _machines(known: Environment) -> list[list[str]]:
    if not (known.workers and known.cores):
        return [["Machines", "unknown"]]
    cores = f"{count(known.cores, 'core')} of {known.processor}"
    return [
        ["Machines", f"{count(known.workers, 'worker')}, on {cores}"],
        ["Memory", f"{known.memory_mb:,} MB on the master, {known.yarn_memory_mb:,} MB in YARN"],
    ]
