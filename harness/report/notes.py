"""The notes that qualify a result's figures, each with what to do about it."""

from collections.abc import Iterator
from statistics import quantiles
from urllib.parse import urlsplit

from harness.report import engines, verdicts
from harness.report.wording import count, listed, seconds, some
from harness.results.model import Control, Dataset, Environment, Result, Unsupported
from harness.results.statistics import FEWEST_ROUNDS

UNSTEADY_QUARTILES, UNSTEADY_RANGE = 1.25, 1.75
USUAL_CONTROL_SECONDS = {"tez": 0.7}  # with the tuned profile, on two cores of an AMD EPYC


def notes(result: Result) -> Iterator[str]:
    for cell in result.measurements:
        if not cell.is_right:
            text = f"{cell.cell}: {cell.answer}, so it is not ranked. {verdicts.problem(cell)}"
            if cell.answer == "mismatch" and not cell.cure:
                text += " If the layout's files were changed, run `harness clean` to rebuild them."
            yield text
    yield from engines.about_history(result)
    yield from Unsupported.in_words(result.unsupported)
    if free := [str(cell.cell) for cell in result.measurements if result.is_from_metadata(cell)]:
        yield (
            f"Answered from Iceberg's metadata, with no data read: {listed(free)}. These times do "
            "not show the speed of a scan."
        )
    if "trino" in result.run.engines and result.environment.address:
        yield "The harness cannot turn off this Trino's caches. Check that its catalogs use none."
    for each in result.exploration.candidates if result.exploration else []:
        if each.outcome == "failed":
            yield f"The candidate {each.name} failed, and was left out. {each.reason}"
    if left := result.run.layouts_not_reached:
        yield f"There was no time to build {listed(left)}. Raise --time-limit, or use --sample."
    if not result.run.complete:
        yield f"The run did not finish. Repeat the command with {_way_on(result)}."
    yield from about_other_work(result.run.other_work)
    yield from about_data(result.dataset)
    yield from about_server(result.environment)
    if result.dataset.is_outside_hdfs:
        yield (
            "The table has files outside HDFS, and the other layouts are in HDFS, so their gains "
            "include the effect of moving to HDFS."
        )
    runs = [run for cell in result.measurements for run in cell.samples]
    if runs and result.environment.address and all(run.bytes_read is None for run in runs):
        yield (
            "The server gave no counters, so the queries were only timed. To see the bytes read, "
            "turn on hive.server2.logging.operation.enabled."
        )
    store = result.environment.store or ""
    is_near = store == "own" or urlsplit(store).hostname in ("localhost", "127.0.0.1")
    if is_near and any(layout.cold_bytes for layout in result.layouts):
        yield (
            "The object store ran on the cluster's own machine, so the times include no network "
            "delay. Queries on a remote store will be slower."
        )
    if empty := [query.name for query in result.queries if query.rows == 0]:
        yield (
            f"{listed(empty)} returned no rows, so the layouts are not ranked there. Check --param."
        )
    yield from _about_timed_runs(result)


def reservation(texts: list[str]) -> str:
    """Return a pointer to the notes, which do not fit on the first screen."""
    counted = "note" if len(texts) == 1 else count(len(texts), "note")
    return f"Before you rely on this, read the {counted} below." if texts else ""


def how_to_add_rounds(result: Result) -> str:
    if result.run.complete and result.run.rounds < FEWEST_ROUNDS:
        return f"Use --runs {FEWEST_ROUNDS} or more."
    return f"Repeat the command with {_way_on(result)}."


def _way_on(result: Result) -> str:
    """Return the option that completes the run. A run on a sample cannot be resumed."""
    if result.prediction:
        return "a longer --time-limit"
    return "--resume" if result.run.can_resume else "a new --out"


def about_other_work(applications: list[str]) -> Iterator[str]:
    if applications:
        yield (
            "Other work ran on the cluster at the same time, so the times may be too long: "
            f"{some(applications, 3)}. Measure again when the cluster is idle."
        )


def about_server(environment: Environment) -> Iterator[str]:
    yield from environment.unseen
    if refused := environment.refused_settings:
        yield (
            "The server refuses these settings, so the run went on without them: "
            f"{', '.join(refused)}. No answer came from a cache, but the layouts may have more or "
            "fewer files than their definitions ask for."
        )


def about_data(dataset: Dataset) -> Iterator[str]:
    yield from dataset.unseen
    if dataset.deltas:
        yield (
            f"The table is transactional, and has {count(dataset.deltas, 'delta')}. The other "
            "layouts were measured without transactions: `compacted` shows the most that ALTER "
            "TABLE … COMPACT 'major' can gain."
        )
    if dataset.origin == "generated":
        yield "The data is generated. To measure real files, name them with --source."
    if dataset.rejected_rows:
        yield (
            f"The layouts leave out {count(dataset.rejected_rows, 'rejected row')}. rejects.csv, "
            "in the result's folder, gives the file, line and cause of each."
        )
    if dataset.skipped_files:
        yield (
            f"The run skipped {count(len(dataset.skipped_files), 'file')} that did not look like "
            f"data, such as {dataset.skipped_files[0]}. To include a file, give it the same "
            "extension as the data files."
        )
    if dataset.files_without_header:
        yield (
            f"{count(len(dataset.files_without_header), 'file')} had no header, so the workload's "
            f"column order was assumed. Check {listed(dataset.files_without_header[:5])}."
        )


def about_flags(result: Result) -> Iterator[str]:
    if flagged := [run for each in result.measurements for run in each.samples if run.flags]:
        causes = listed(sorted({flag for run in flagged for flag in run.flags}))
        is_open = any(each.open_flags for each in result.measurements)
        again = "Use --resume to repeat them." if result.run.can_resume else "Repeat the command."
        remedy = again if is_open else "They were repeated."
        yield f"Discarded {count(len(flagged), 'timed run')}, during which {causes}. {remedy}"


def _about_timed_runs(result: Result) -> Iterator[str]:
    yield from about_flags(result)
    counts = [len(each.seconds) for each in result.measurements if each.is_right]
    has_stopped = result.run.stops_early and result.run.complete
    fewest = (max if has_stopped else min)(counts, default=None)
    if fewest is not None and fewest < FEWEST_ROUNDS:
        yield (
            f"The noise cannot be estimated from {count(fewest, 'timed run')} per query and "
            f"layout. {how_to_add_rounds(result)}"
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
            f"{machine} was unsteady: the control query, which always does the same work, took "
            f"from {seconds(min(times))} to {seconds(max(times))} on {control.engine}. Stop other "
            "work on the machine, or raise --runs."
        )
    usual = USUAL_CONTROL_SECONDS.get(control.engine)
    if usual and environment.profile != "stock" and control.median > 2 * usual:
        yield (
            f"{machine} was slow: the control query took {seconds(control.median)}, and takes "
            f"about {usual} s on two idle cores. Rely on the ratios rather than the times."
        )
