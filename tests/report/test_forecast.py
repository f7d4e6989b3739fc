"""The report of a forecast, alone and beside a measurement."""

import json
from pathlib import Path

import pytest
import yaml

import made_up
from harness.report import benchmark, forecast, formats
from harness.results import advice, storage
from harness.workload.layout import Layout
from support import in_process


def measured(predicted, **options):
    result = made_up.result(**options).model_copy(update={"forecast": predicted})
    return formats.render(benchmark.report(result), "markdown")


def saved(predicted):
    storage.write(predicted, Path("run"), advice.FILE_NAME)
    return "run"


def test_predictions_stand_beside_measurements_and_the_best_beside_the_workloads_own():
    text = measured(made_up.predicted(), noise=0)
    assert "| partitioned | 30 MB | 1 kB | 7 | 10 |" in text
    assert "| [q2](#q2) | text | 60 MB | 1 kB | 12.0 s | 8.00 s |" in text
    assert "| partitioned (recommended) | 1 |" in text and "| text (starting) | 204 |" in text
    assert text.count("| orc_by_day_") == 4 and "| compacted | 203 |" in text


def test_the_definition_can_be_pasted_into_a_workload():
    line = next(
        x for x in measured(made_up.predicted()).splitlines() if x.startswith("partitioned:")
    )
    assert Layout.model_validate(yaml.safe_load(line)["partitioned"]).sort_by == ["code", "dt"]


def test_the_recommended_layout_is_described_in_full():
    text = measured(made_up.predicted())
    assert (
        "| Codec | the format's default |\n| Partitions | day |\n| Sort order | code, dt |" in text
    )
    assert "| Files | one for each 512 MB of the source |\n| Stripes | 8 MB |" in text


def test_several_tables_are_described_one_by_one():
    predicted = made_up.predicted().model_copy(update={"shares": {"t": 0.5, "u": 1}})
    best = predicted.candidates[0]
    best.definition = {"format": "table", "tables": {"t": best.definition}}
    text = measured(predicted)
    assert "| t: Sort order | code, dt |" in text and "| other tables: Format | as it is |" in text
    assert "| t: day = '2020-02-17' |" in text and "at least 50% of the rows" in text


def test_the_measurement_has_the_last_word():
    text = measured(made_up.predicted("parquet"))
    assert "**Use the partitioned layout.**" in text and "| partitioned (recommended)" in text
    assert "favoured parquet, but the measurement has the last word" in text
    kept = measured(made_up.predicted(), layouts={"text": 1, "partitioned": 2})
    assert "favoured partitioned" in kept and "(recommended)" not in kept
    assert "Recommended layout" not in kept and "| partitioned | prunes partitions |" in kept


def test_each_condition_is_explained_on_the_starting_and_the_recommended_layout():
    text = measured(made_up.predicted())
    assert "| day = '2020-02-17' | partitioned | prunes partitions | It is the key. |" in text
    assert "| day = '2020-02-17' | text | skips nothing | Text. |" in text
    assert "| on a sample |" in text and "SELECT 1 FROM t WHERE code >=" in text
    assert "Not shown" not in text and "in q2, q3 and q4." in text


def test_every_figure_of_a_forecast_alone_is_labelled_and_its_sql_stays_text():
    report = forecast.report(made_up.predicted())
    numbers = [x for block in report.blocks for x in getattr(block, "numeric", []) if x != "Rank"]
    labels = [*numbers, *(fact.label for fact in report.decision.facts), report.decision.headline]
    assert len(numbers) == 6 and all("predict" in label.lower() for label in labels)
    assert "<b>" not in formats.render(report, "html")


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (made_up.predicted(command="harness advise --dataset w"), "`harness advise --dataset w`"),
        (made_up.predicted(), "`harness advise` without --predict-only"),
        (made_up.predicted("text"), "as it is, so nothing was built. It reads the least."),
    ],
)
def test_a_folder_without_a_measurement_is_reported_again_and_never_applied(predicted, message):
    assert message in in_process("apply", saved(predicted), "--yes", status=2).stderr
    assert "**Prediction: " in in_process("report", "run").stdout
    assert "no timed runs" in in_process("report", "run", "--format", "csv", status=2).stderr


@pytest.mark.parametrize("content", ["{", json.dumps({"format": 1}), "[]"])
def test_a_damaged_forecast_is_named(content):
    Path(saved(made_up.predicted()), advice.FILE_NAME).write_text(content)
    assert "run/forecast.json" in in_process("report", "run", status=2).stderr
