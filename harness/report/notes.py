"""What a reader must know before trusting a result's numbers, each with its remedy."""

from collections.abc import Iterator
from statistics import quantiles
from urllib.parse import urlsplit

from harness.report import verdicts
from harness.report.wording import count, listed, seconds
from harness.results.model import Control, Dataset, Environment, Result, Unsupported
from harness.results.statistics import FEWEST_ROUNDS

UNSTEADY_QUARTILES, UNSTEADY_RANGE = 1.25, 1.75
USUAL_CONTROL_SECONDS = 0.7  # on Tez, with two cores of an AMD EPYC


def notes(result: Result) -> Iterator[str]:
    for cell in result.measurements:
        if not cell.is_right:
            text = f"{cell.cell}: {cell.answer}, and not ranked. {verdicts.problem(cell)}"
            if cell.answer == "mismatch" and not cell.cure:
                text += " If its files were changed, `harness clean` makes the next run rebuild it."
            yield text
    yield from Unsupported.in_words(result.unsupported)
    if free := [str(cell.cell) for cell in result.measurements if result.is_from_metadata(cell)]:
        yield (
            f"Answered from Iceberg's metadata, with no data read: {listed(free)}. Such a time "
            "says nothing of a scan."
        )
    if "trino" in result.run.engines and result.environment.address:
        yield "The harness cannot turn off this Trino's caches. Check its catalogs for any."
    for each in result.exploration.candidates if result.exploration else []:
        if each.outcome == "failed":
            yield f"The candidate {each.name} failed, and was left out. {each.reason}"
    if left := result.run.layouts_not_reached:
        yield f"The time limit left no room for {listed(left)}. Raise it, or take a --sample."
    if not result.run.complete:
        yield f"The run was cut short. Repeat its command with {_way_on(result)}."
    yield from about_other_work(result.run.other_work)
    yield from about_data(result.dataset)
    yield from about_server(result.environment)
    if result.dataset.is_outside_hdfs:
        yield (
            "The table has files outside HDFS, and the other layouts are in HDFS, so their gains "
            "include that move."
        )
    samples = [sample for cell in result.measurements for sample in cell.samples]
    if samples and result.environment.address and all(x.bytes_read is None for x in samples):
        yield (
            "The server gave no counters, so the queries were only timed. For bytes read, it "
            "needs hive.server2.logging.operation.enabled."
        )
    store = result.environment.store or ""
    is_near = store == "own" or urlsplit(store).hostname in ("localhost", "127.0.0.1")
    if is_near and any(layout.cold_bytes for layout in result.layouts):
        yield (
            "The object store was on the same machine as the cluster, so no network lay between "
            "them. A store elsewhere costs a query more."
        )
    if empty := [query.name for query in result.queries if query.rows == 0]:
        yield f"No rows came from {listed(empty)}, so no layout is ranked there. Check --param."
    yield from _about_samples(result)


def reservation(texts: list[str]) -> str:
    """For the first screen, which has no room for them all."""
    counted = "note" if len(texts) == 1 else count(len(texts), "note")
    return f"Read this with the {counted} below." if texts else ""


def how_to_add_rounds(result: Result) -> str:
    if result.run.complete and result.run.rounds < FEWEST_ROUNDS:
        return f"Take --runs {FEWEST_ROUNDS} or more."
    return f"Repeat the command with {_way_on(result)}."


def _way_on(result: Result) -> str:
    """A run on a sample cannot be resumed."""
    return "a longer --time-limit" if result.prediction else "--resume"


def about_other_work(applications: list[str]) -> Iterator[str]:
    if applications:
        more = " and more" if len(applications) > 3 else ""
        yield (
            f"Other work ran on the cluster meanwhile, so the times may be too long: "
            f"{', '.join(applications[:3])}{more}. Measure again when the cluster is idle."
        )


def about_server(environment: Environment) -> Iterator[str]:
    yield from environment.unseen
    if refused := environment.refused_settings:
        yield (
            f"The server refuses these settings, and the run went on without them: "
            f"{', '.join(refused)}. No cache answered, but the layouts' numbers of files may "
            "differ from what their definitions ask."
        )


def about_data(dataset: Dataset) -> Iterator[str]:
    yield from dataset.unseen
    if dataset.deltas:
        yield (
            f"The table is transactional, and has {count(dataset.deltas, 'delta')}. The other "
            "layouts were measured without transactions: `compacted` shows what Hive's own "
            "ALTER TABLE … COMPACT 'major' can gain at most."
        )
    if dataset.origin == "generated":
        yield "The data is generated. To measure real files, name them with --source."
    if dataset.rejected_rows:
        yield (
            f"{count(dataset.rejected_rows, 'source row')} did not fit, and no layout has them. "
            "rejects.csv, beside the result, gives each one's file, line and cause."
        )
    if dataset.skipped_files:
        yield (
            f"{count(len(dataset.skipped_files), 'file')} in the source did not look like data, "
            f"such as {dataset.skipped_files[0]}. To have one read, end its name as the others do."
        )
    if dataset.files_without_header:
        yield (
            f"{count(len(dataset.files_without_header), 'file')} had no header, so the workload's "
            f"column order was taken. Check {listed(dataset.files_without_header[:5])}."
        )


def about_flags(result: Result) -> Iterator[str]:
    if flagged := [s for each in result.measurements for s in each.samples if s.flags]:
        causes = listed(sorted({flag for sample in flagged for flag in sample.flags}))
        is_open = any(each.open_flags for each in result.measurements)
        remedy = "Repeat the command with --resume to take" if is_open else "The run took"
        yield (
            f"Not counted: {count(len(flagged), 'sample')}, during which {causes}. "
            f"{remedy} them again."
        )


def _about_samples(result: Result) -> Iterator[str]:
    yield from about_flags(result)
    counts = [len(each.seconds) for each in result.measurements if each.is_right]
    has_stopped = result.run.stops_early and result.run.complete
    fewest = (max if has_stopped else min)(counts, default=None)
    if fewest is not None and fewest < FEWEST_ROUNDS:
        yield (
            f"With {count(fewest, 'sample')} a cell, the noise cannot be estimated. "
            f"{how_to_add_rounds(result)}"
        )
    yield from about_machine(result)


def about_machine(result: Result) -> Iterator[str]:
    for control in result.controls:
        yield from _about_control(control, result.environment)


def _about_control(control: Control, environment: Environment) -> Iterator[str]:
    if not (times := control.seconds):
        return
    name = environment.processor or environment.address
    machine = f"The machine ({name})" if name else "The machine"
    low, _, high = quantiles(times, n=4, method="inclusive") if len(times) > 2 else (1, 1, 1)
    if high > low * UNSTEADY_QUARTILES or max(times) > min(times) * UNSTEADY_RANGE:
        yield (
            f"{machine} was unsteady: the control, which is fixed work, took from "
            f"{seconds(min(times))} to {seconds(max(times))} on {control.engine}. Stop other work "
            "on it, or take more --runs."
        )
    is_comparable = control.engine == "tez" and environment.profile != "stock"
    if is_comparable and control.median > 2 * USUAL_CONTROL_SECONDS:
        yield (
            f"{machine} was slow: the control took {seconds(control.median)}, where two idle cores "
            f"need about {USUAL_CONTROL_SECONDS} s. The ratios say more than the seconds."
        )
