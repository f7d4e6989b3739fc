"""What a release stored still opens whole, and what it could be asked can still be asked.

Each folder in `released/` is the `stored/` that providers/test_upgrade.py leaves for that commit.
"""

import json

import pytest
import yaml

import releases
from harness import results
from harness.cluster.file import ClusterFile
from harness.cluster.manifest import Managed
from harness.cluster.target import OwnCluster
from harness.layouts.store import Receipt
from harness.maintain.tier.journal import TierJournal
from harness.report import benchmark, formats, gate, stress
from harness.results import storage
from harness.results.comparison import GateOutcome, compare
from harness.results.model import Result
from harness.results.stress import StressResult
from harness.results.survey import Survey
from harness.workload import catalog
from support import CHECKOUT

MODELS = {
    "result.json": Result,
    "stress.json": StressResult,
    "cluster.json": Managed,
    "cluster.yaml": ClusterFile,
    "receipt.json": Receipt,
    "journal.json": TierJournal,
}


@pytest.fixture(params=releases.RELEASES)
def stored(request):
    return releases.STORED / request.param


def written(file):
    return (json.loads if file.suffix == ".json" else yaml.safe_load)(file.read_text("utf-8"))


@pytest.mark.parametrize("name", MODELS)
def test_no_key_is_lost_or_changed(stored, name):
    document = written(stored / name)
    opened = MODELS[name].model_validate(document)
    if name == "cluster.yaml":  # it may now name several
        document["webhdfs"] = [document["webhdfs"]]
    assert opened.model_dump(mode="json", exclude_unset=True) == document


@pytest.mark.parametrize("name", ["sales", "table"])
def test_a_drafted_workload_opens(stored, name):
    workload, document = catalog.find(str(stored / name)), written(stored / name / "workload.yaml")
    assert [(x.name, x.type) for x in workload.definition.tables[0].columns] == [
        (each["name"], each.get("type", "string")) for each in document["columns"]
    ]
    for layout, choices in document["layouts"].items():
        assert workload.definition.layouts[layout].choices == choices
    assert [query.sql.strip() for query in workload.queries(None)] == [releases.QUERY]


def test_results_load_render_and_compare(stored):
    assert results.load(stored).groupby("layout").size().to_dict() == {"parquet": 5, "text": 5}
    result = storage.read(stored)
    compared = compare(result, result)
    assert compared.outcome != GateOutcome.REGRESSION
    stressed = StressResult.model_validate(written(stored / "stress.json"))
    for report in (benchmark.report(result), gate.report(compared), stress.report(stressed)):
        assert "parquet" in formats.render(report, "html")


def test_a_workload_of_several_tables_opens():
    tables = catalog.find(str(releases.STORED / "a084c70/joined")).definition.tables
    assert {table.name: [column.name for column in table.columns] for table in tables} == {
        "orders": ["id", "n"],
        "items": ["id", "name"],
    }


def test_a_survey_and_a_kept_compaction_open_whole():
    stored = releases.STORED / "a084c70"
    survey, journal = written(stored / "survey.json"), written(stored / "compaction.json")
    assert Survey.model_validate(survey).model_dump(mode="json", exclude_unset=True) == survey
    assert TierJournal.model_validate(journal).model_dump(mode="json") == journal


def test_every_command_takes_what_it_took(stored):
    today = json.loads(releases.python(CHECKOUT, "-c", releases.SURFACE))
    # The command now chooses these defaults itself.
    chosen = {("--engine", OwnCluster.engine), ("--runs", "5"), ("--budget", "15m")}
    today["harness init"]["options"]["--decimal-point"] = "None"  # now only --thousands-comma
    for command, then in written(stored / "commands.json").items():
        now = today[command]
        assert len(now["arguments"]) >= len(then["arguments"]), command
        assert set(now["required"]) <= set(then["required"]), command
        assert then["options"].keys() <= now["options"].keys(), command
        assert then["options"].items() - chosen <= now["options"].items(), command
    assert (CHECKOUT / "harness/measure/stress/locustfile.py").is_file()
