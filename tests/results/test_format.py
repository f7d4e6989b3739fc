import json

import jsonschema
import pytest

import made_up
from harness import results
from harness.results.model import Result
from support import CHECKOUT, in_process

SCHEMA = json.loads((CHECKOUT / "docs/result.schema.json").read_text())


def test_the_published_schema_is_the_models():
    assert Result.model_json_schema() == SCHEMA, "run `make schema`"


@pytest.mark.parametrize("name", ["example", "baseline"])
def test_a_committed_result_fits_the_schema_and_loads(name):
    file = CHECKOUT / "reports" / name / "result.json"
    jsonschema.validate(json.loads(file.read_text()), SCHEMA)
    counts = results.load(file).groupby(["query", "layout"]).size().tolist()
    assert counts == {"example": [3] * 16, "baseline": [5] * 16}[name]


def test_load_gives_a_row_for_each_timed_run(tmp_path):
    frame = results.load(str(made_up.store(made_up.result(noise=0, runs=3), tmp_path)))
    assert frame.groupby("layout")["seconds"].median().to_dict() == made_up.LAYOUTS
    assert (len(frame), frame["started"][0]) == (48, made_up.STARTED)
    assert frame["bytes_read"].sum() == 48_000
    assert frame["tasks"].isna().all()


WHOLE = made_up.result().model_dump_json()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WHOLE[:500], "cut short"),
        ("", "cut short"),
        ("[1, 2]", "is not a result"),
        ('{"results": []}', "is not a result"),
        ('{"format": 1}', "is not a whole result"),
        (WHOLE.replace('"format":1', '"format":2'), "Upgrade harness"),
        (WHOLE.replace('"verified"', '"fine"'), "measurements.0.answer"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_with_its_cause(content, message, tmp_path):
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(ValueError, match=f"(?s)bad.json.*{message}"):
        results.load(tmp_path / "bad.json")


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("w") as file:
        file.truncate(10**12)
    for name in ("huge.json", "/dev/zero"):
        assert f"{name} is too large" in in_process("report", name, status=2).stderr


def test_the_commands_refuse_a_bad_file_with_status_2(tmp_path):
    good = made_up.store(made_up.result(), tmp_path / "good")
    (tmp_path / "bad.json").write_text(WHOLE[:500])
    assert "bad.json is cut short" in in_process("report", "bad.json", status=2).stderr
    assert "Cannot read absent" in in_process("compare", good, "absent", status=2).stderr
    in_process("report", good, "--out", good / "result.json", status=2)
    assert len(results.load(good)) == 160
