"""Predicts many layouts, measures the best, and writes the run's folder."""

import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from harness import outputs, progress
from harness.api import benchmarks, calls
from harness.api.calls import AnyPath
from harness.api.workloads import DraftRequest, ReadingOptions
from harness.cluster import target
from harness.cluster.target import OwnCluster
from harness.errors import InputError
from harness.infer import writing
from harness.infer.draft import Draft
from harness.progress import Progress
from harness.report import benchmark as reporting
from harness.report import forecast as forecast_report
from harness.report import formats
from harness.report.advice import FILE_NAME as SCRIPT_FILE
from harness.report.document import Report
from harness.results import advice as saving
from harness.results import history, statistics, storage
from harness.results.advice import SavedForecast
from harness.results.model import Result
from harness.run import advice, folders, wiring
from harness.run.benchmark import RunSettings
from harness.run.wiring import JobRequest
from harness.workload import catalog
from harness.workload.catalog import Workload

WORKLOAD_FOLDER = "workload"  # in the run's folder, for a workload that the run drafted
RUN_FILES = (storage.FILE_NAME, saving.FILE_NAME)


@dataclass(frozen=True)
class Advice:
    folder: Path
    forecast: SavedForecast
    result: Result | None  # None if nothing was built
    workload: Workload  # as it was given, or as it was drafted into `folder`

    @property
    def recommended(self) -> str | None:
        """The layout to use, which may be the starting one. A measurement has the last word."""
        return (self.forecast.measured or self.forecast).recommended

    @property
    def wrong_answers(self) -> int:
        """The number of measurements whose query failed or gave a wrong answer."""
        return sum(not cell.is_right for cell in self.result.measurements) if self.result else 0

    def report(self) -> Report:
        if self.result:
            return reporting.report(self.result)
        return forecast_report.report(self.forecast)


def advise(
    source: AnyPath | None = None,
    *,
    table: str | Iterable[str] | None = None,
    dataset: AnyPath | None = None,
    queries: AnyPath | Iterable[str] | None = None,
    query_log: AnyPath | Iterable[AnyPath] | None = None,
    where: str | Iterable[str] | None = None,
    hivevars: Mapping[str, str] | None = None,
    name: str | None = None,
    reading: ReadingOptions | None = None,
    scale: str | None = None,
    param: Mapping[str, str] | None = None,
    engine: str | None = None,
    predict_only: bool = False,
    runs: int | None = None,
    timeout: float | None = None,
    max_rejects: float = 0.01,
    out: AnyPath | None = None,
    cluster: AnyPath | None = None,
    progress: Progress | None = None,
) -> Advice:
    """Predict hundreds of layouts, and measure the best against the present one.

    The data is a `source` of files or a `table`, with the other arguments of `init`. Or it is the
    workload `dataset`. Then `source` replaces its files, and `queries` names some of its queries.
    A wrong answer raises no error: read `wrong_answers`.
    """
    benchmarks.require_valid(runs, timeout, scale, max_rejects)
    catalog.choose("engine", [engine] if engine else [], wiring.ENGINES)
    if predict_only:
        _refuse({"--runs": runs, "--timeout": timeout}, "--predict-only times no query")
    with calls.job(progress):
        files, folder, listed = calls.path(source), calls.path(out), calls.listed(queries)
        if folder:
            _require_new(folder)
        subject: Workload | Draft
        if dataset:
            for_drafts = {"--table": table, "--where": where, "--query-log": query_log}
            for_drafts |= {"--hivevar": hivevars, "--name": name}
            is_read = reading not in (None, ReadingOptions())
            _refuse(for_drafts, "--dataset names a workload that is written already")
            _refuse({"An option for reading files": is_read}, "workload.yaml says how to read them")
            subject, names = catalog.with_source(str(dataset), files, scale), _query_names(listed)
            _refuse_idle_cluster(cluster, predict_only, not subject.definition.tables[0].table)
        else:
            _refuse({"--scale": scale}, "only a --dataset can generate its data")
            _refuse_idle_cluster(cluster, predict_only, bool(files))
            if not (files or table):
                raise InputError("Name a SOURCE of files, a --table DB.TABLE or a --dataset.")
            if listed[1:]:
                raise InputError("Without --dataset, --queries names one file or folder of SQL.")
            wanted = DraftRequest(
                source=files and files.expanduser().absolute(),
                tables=calls.listed(table),
                where=calls.listed(where),
                queries=Path(listed[0]) if listed else None,
                logs=[Path(each) for each in calls.listed(query_log)],
                hivevars=hivevars or {},
                name=name,
                reading=reading or ReadingOptions(),
                max_rejects=max_rejects,
                cluster=None if files else calls.path(cluster),
            )
            subject, names, files = _drafted(wanted, predict_only), None, None
        folder = folder or folders.default(subject.definition.name)
        with _in_folder(subject, folder, files, scale) as workload:
            request = JobRequest(
                workload,
                files,
                scale,
                queries=workload.queries(names),
                parameters=[f"{name}={value}" for name, value in (param or {}).items()],
                max_rejects=max_rejects,
                engines=[engine] if engine else [],
            )
            named = dataset or workload.folder
            if predict_only:
                # Column types that were found in a sample must not be used for all rows.
                again = _command("advise", named, request, names, cluster)
                saved = _predicted(
                    request, calls.path(cluster), again if dataset or table else None
                )
                result = None
            else:
                settings = RunSettings(
                    engines=[],
                    rounds=runs or statistics.MOST_ROUNDS,
                    timeout_seconds=timeout or benchmarks.TIMEOUT_SECONDS,
                    stops_early=not runs,
                    command=_command("bench", named, replace(request, engines=[]), names, cluster),
                )
                saved, result = _measured(request, calls.path(cluster), settings, folder)
            storage.write(saved, folder, saving.FILE_NAME)
        return _with_reports(Advice(folder, saved, result, workload))


def _with_reports(found: Advice) -> Advice:
    if found.result:
        benchmarks.write_report(found.result, found.folder)
    else:
        for name in benchmarks.REPORT_FILES:
            formats.write(found.report(), found.folder / name)
    return found


def _command(
    name: str,
    dataset: AnyPath,
    asked: JobRequest,
    queries: list[str] | None,
    cluster: AnyPath | None,
) -> str:
    """Return the command line that takes the same workload again."""
    options = [
        *(("--dataset", dataset), ("--source", asked.source), ("--scale", asked.scale)),
        ("--queries", queries and ",".join(queries)),
        *(("--param", each) for each in asked.parameters),
        *(("--engine", each) for each in asked.engines),
        ("--max-rejects", asked.max_rejects != JobRequest.max_rejects and f"{asked.max_rejects:g}"),
        ("--cluster", cluster),
    ]
    return shlex.join(["harness", name, *(str(x) for each in options if each[1] for x in each)])


def _predicted(request: JobRequest, cluster: Path | None, command: str | None) -> SavedForecast:
    workload = request.workload
    where = target.choose(cluster) if workload.definition.tables[0].table else None
    request = replace(request, engines=request.engines or [(where or OwnCluster).engine])
    with where.exclusive("advise") if where else nullcontext():
        forecast = advice.predicted(request, where, history.read(workload.folder))
    return SavedForecast(**dict(forecast), is_prediction_only=True, command=command)


def _measured(
    request: JobRequest, cluster: Path | None, settings: RunSettings, folder: Path
) -> tuple[SavedForecast, Result | None]:
    where, learnt = target.choose(cluster), history.read(request.workload.folder)
    job = wiring.wire(replace(request, engines=request.engines or [where.engine]), where)
    settings = replace(settings, engines=job.engines, history=learnt)
    with where.exclusive("advise"):
        forecast, result = advice.measured(job, settings, folder)
    return SavedForecast(**dict(forecast), measured=result and saving.figures(result)), result


def _drafted(wanted: DraftRequest, from_sample: bool) -> Draft:
    """Draft a workload, and name it after its files or its database."""
    if source := wanted.source:
        named = next(each for each in (source, *source.parents) if each.exists())
        title = named.resolve().name.partition(".")[0]
    else:
        title = wanted.tables[0].partition(".")[0]
    draft, _ = wanted.drafted(Path(title or "data"), from_sample)
    for note in draft.notes:
        progress.say(f"Note: {note}")
    return draft


@contextmanager
def _in_folder(
    subject: Workload | Draft, folder: Path, source: Path | None, scale: str | None
) -> Iterator[Workload]:
    """Write a draft into the run's folder. Remove it if the run fails before it saves anything."""
    own = folder / WORKLOAD_FOLDER
    workload = subject if isinstance(subject, Workload) else Workload(own, subject.definition)
    folders.require_outside_sources(folder, workload, source, scale)
    _require_new(folder)
    if isinstance(subject, Workload):
        yield subject
        return
    if own.exists():
        raise InputError(f"{own} exists. Name it as --dataset, or choose another --out.")
    try:
        writing.write(subject, own)
        yield workload
    finally:
        if not any((folder / name).exists() for name in RUN_FILES):
            shutil.rmtree(own, ignore_errors=True)
            with suppress(OSError):  # it stays if it holds anything else, such as rejected rows
                folder.rmdir()


def _require_new(folder: Path) -> None:
    outputs.require_folder(folder, [*RUN_FILES, *benchmarks.REPORT_FILES, SCRIPT_FILE])
    if any((folder / name).exists() for name in RUN_FILES):
        raise InputError(f"{folder} holds an earlier run. Choose another --out.")


def _query_names(listed: list[str]) -> list[str] | None:
    names = [name.strip() for each in listed for name in each.split(",") if name.strip()]
    if files := [name for name in names if name.endswith(".sql") or "/" in name]:
        raise InputError(
            "With --dataset, --queries takes the names of the workload's queries. To add "
            f"{files[0]}, put it into the workload's folder queries/."
        )
    return names or None


def _refuse_idle_cluster(cluster: AnyPath | None, predict_only: bool, has_files: bool) -> None:
    if predict_only and has_files:
        _refuse({"--cluster": cluster}, "--predict-only uses no cluster for files")


def _refuse(options: Mapping[str, object], reason: str) -> None:
    if given := [name for name, value in options.items() if value]:
        raise InputError(f"{given[0]} would be ignored, because {reason}. Leave it out.")
