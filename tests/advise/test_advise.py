"""`harness advise`: with --predict-only on small files, and otherwise on a cluster in memory."""

import json
import shlex
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import shop
from doubles.warehouse import MemoryEngine, MemoryWorkspace
from harness import api
from harness.api import advice as calling
from harness.predict import costs, verdict
from harness.predict.costs import CostModel
from harness.predict.verdict import PredictedChoice
from harness.results import storage
from harness.run import wiring
from harness.workload import catalog
from support import in_process

QUERIES = """-- name: one_day
SELECT count(*) FROM visits WHERE day = '2024-03-02';
-- name: prefix
SELECT max(n) FROM visits WHERE page LIKE 'p1%';
"""


@pytest.fixture
def exports():
    (folder := Path("exports")).mkdir()
    for day in range(1, 5):
        rows = "".join(f"2024-03-0{day},p{n % 50},{n}\n" for n in range(300))
        (folder / f"{day}.csv").write_text(f"day,page,n\n{rows}")
    Path("mine.sql").write_text(QUERIES)
    return folder


@pytest.fixture
def choice(monkeypatch):
    """Set the predicted choice, since on so few rows no layout is worth a rewrite."""

    def choose(recommended, rival=None):
        monkeypatch.setattr(verdict, "of", lambda *_: PredictedChoice(recommended, rival, "Why."))

    return choose


@pytest.fixture
def space(monkeypatch):
    made, wire = MemoryWorkspace(), wiring.wire

    def wired(request, _):
        with monkeypatch.context() as patch:
            patch.setattr(wiring, "wire", wire)
            job = made.job(request.workload.folder, source=request.source)
        return replace(job, queries=request.queries, engines=[MemoryEngine(made)])

    cluster = SimpleNamespace(engine="tez", exclusive=lambda _: nullcontext())
    monkeypatch.setattr(calling, "target", SimpleNamespace(choose=lambda _: cluster))
    monkeypatch.setattr(wiring, "wire", wired)
    monkeypatch.setattr(costs, "calibrated", lambda *_: CostModel(is_calibrated=True))
    return made


def names(folder):
    return sorted(each.name for each in Path(folder).iterdir())


def test_a_prediction_for_files_needs_no_cluster_and_prints_only_json(exports, tmp_path):
    line = ["advise", exports, "--queries", "mine.sql", "--predict-only", "--json", "--out", "run"]
    printed = json.loads(in_process(*line, HARNESS_HOME=tmp_path / "home").stdout)
    assert printed == json.loads(Path("run/forecast.json").read_text())
    assert names("run") == ["forecast.json", "report.html", "report.md", "workload"]
    assert not (tmp_path / "home").exists()
    assert printed["measured"] is None and not printed["is_calibrated"]
    layouts = {each["name"]: each for each in printed["candidates"]}
    assert {"text", "compacted", "parquet", "orc"} < layouts.keys()
    assert layouts["text"]["queries"]["one_day"]["files_read"] == layouts["text"]["files"] == 4
    assert {each["query"] for each in printed["filters"]} == {"one_day", "prefix"}
    assert catalog.find("run/workload").definition.source == str(exports.absolute())
    assert "holds an earlier run" in in_process(*line, status=2).stderr


def test_a_prediction_names_the_command_that_measures_the_same_queries(choice, space):
    choice("parquet")
    dataset = shop.workload(Path("w"))
    query = catalog.find("w").queries(None)[0].name
    shown = in_process("advise", "--dataset", dataset, "--queries", query, "--predict-only").stdout
    assert "Prediction: use the parquet layout." in shown and not space.queries
    (folder,) = Path("reports").iterdir()
    command = in_process("apply", folder, status=2).stderr.split("`")[1]
    measured = json.loads(in_process(*shlex.split(command)[1:], "--json", "--out", "run").stdout)
    assert list(measured["measured"]["layouts"]["parquet"]["queries"]) == [query]


def test_only_the_best_and_its_rival_are_built_and_the_measurement_decides(exports, choice, space):
    predicted = api.advise(exports, queries="mine.sql", predict_only=True, out="first").forecast
    new = next(x for x in predicted.candidates if not x.is_own and x.definition["format"] == "orc")
    choice("compacted", new.name)
    advice = api.advise(exports, queries="mine.sql", out="run")
    assert space.builds == ["visits__compacted", f"visits__{new.name}"]
    assert (advice.forecast.recommended, advice.recommended) == ("compacted", new.name)
    result = storage.read(Path("run"))
    assert {cell.answer for cell in result.measurements} == {"verified"}
    assert result.forecast.is_calibrated and "advice.sql" in names("run")
    assert {each.layout for each in result.forecast.filters} == {"text", "compacted", new.name}
    assert "## Predicted and measured" in Path("run/report.md").read_text()


@pytest.mark.parametrize(("slowness", "rounds"), [((5, 5), 2), ((5, 1.5), 3)])
def test_a_starting_layout_stops_early_only_if_every_query_is_far_slower(
    exports, choice, space, slowness, rounds
):
    choice("parquet")
    space.seconds = lambda table, sql: (
        slowness["LIKE" in sql] if table.storage.format == "text" else 1
    )
    advice = api.advise(exports, queries="mine.sql", out="run")
    counts = {(cell.layout, len(cell.samples)) for cell in advice.result.measurements}
    assert counts == {("text", rounds), ("parquet", 3)} and advice.recommended == "parquet"
    assert all(max(cell.rounds) == len(cell.rounds) for cell in advice.result.measurements)
    assert "cannot be estimated" not in Path("run/report.md").read_text()


def test_a_layout_that_the_engine_cannot_read_gives_way_to_the_next(exports, space, monkeypatch):
    def cannot_read(_, storage, table):
        return "No ORC." if storage.format == "orc" else None

    def first_columnar(candidates, _):
        found = (x.name for name in ("orc", "parquet") for x in candidates if x.name == name)
        return PredictedChoice(next(found), None, "Why.")

    monkeypatch.setattr(MemoryEngine, "cannot_read", cannot_read)
    monkeypatch.setattr(verdict, "of", first_columnar)
    assert api.advise(exports, queries="mine.sql", runs=1).forecast.recommended == "parquet"
    assert space.builds == ["visits__parquet"]


def test_nothing_is_built_if_the_data_is_best_left_as_it_is(exports, space):
    shown = in_process("advise", exports, "--queries", "mine.sql", "--out", "run").stdout
    assert "leave the data as it is" in shown and "predicted to save enough" in shown
    assert not (space.tables or space.builds) and "result.json" not in names("run")
    assert "predicted to save enough" in in_process("apply", "run", status=2).stderr


def test_a_run_that_fails_before_it_saves_anything_can_be_repeated(exports):
    line = ["advise", exports, "--queries", "mine.sql", "--predict-only", "--out", "run"]
    assert "no parameter 'day'" in in_process(*line, "--param", "day=1", status=2).stderr
    assert not Path("run").exists()


def test_the_run_is_not_written_into_the_source(exports):
    line = ["advise", exports, "--predict-only", "--out", exports / "run"]
    assert "lies in the source" in in_process(*line, status=2).stderr
    assert names(exports) == ["1.csv", "2.csv", "3.csv", "4.csv"]
