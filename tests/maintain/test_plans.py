"""A plan's choices and figures, its files, and the review of earlier changes."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from harness import documents
from harness.history.logs.entry import LogEntry
from harness.history.query_log import Log
from harness.maintain.plans import savings, selection
from harness.maintain.plans.prospects import NewLayout
from harness.maintain.plans.records import AppliedChange, TableRecord
from harness.maintain.plans.review import Review
from harness.maintain.plans.savings import Demand, QueryGain, Stored, Valuation
from harness.predict.costs import CostModel
from harness.results import plan as plans
from harness.results import storage
from harness.results.plan import LoggedTime
from harness.results.policy import Policy, Prices
from harness.results.status import KeptCopy
from harness.workload.layout import Storage
from made_up import prospect, warehouse_plan
from support import in_process

MONTHLY = Valuation(CostModel(), 1, None)
GB, NOON = 10**9, datetime.now(UTC).replace(hour=12) - timedelta(1)


def decided(*prospects, max_rewrite=None, free=None):
    return {x.name: x for x in selection.decided(list(prospects), MONTHLY, max_rewrite, free)}


def test_the_most_valuable_changes_take_the_limit_and_the_next_is_cut_down():
    tables = [prospect(f"a.t{runs}", runs=runs) for runs in (1, 100, 10)]
    for limit in ({"max_rewrite": 1.35 * GB}, {"free": 1.35 * GB * 3 / 0.8}):
        found = decided(*tables, **limit)
        assert [(x, len(y.partitions)) for x, y in found.items()] == [
            *(("a.t100", 10), ("a.t10", 3), ("a.t1", 0))
        ]
        assert "7 more partitions wait" in found["a.t10"].reason
        assert (found["a.t1"].action, found["a.t1"].saving) == ("none", None)


def test_a_conversion_that_does_not_fit_gives_way_to_a_compaction():
    table = prospect("a.t")
    table.conversion = NewLayout(Storage(format="orc"), Stored("orc", GB // 4, 10))
    assert decided(table)["a.t"].action == "convert"
    assert decided(table, max_rewrite=GB // 2)["a.t"].action == "compact"


def test_only_tables_that_are_queried_and_could_gain_are_measured_the_best_first():
    tables = [prospect("a.rare", runs=1), prospect("a.unread", runs=0), prospect("a.busy")]
    tables.append(prospect("a.tiny", files=20, runs=10**6, size=1000))
    found = selection.worth_measuring(tables, MONTHLY)
    assert [each.facts.name for each in found] == ["a.busy", "a.rare"]


def test_a_saving_follows_the_logs_rate_and_times_and_the_prices():
    prices = Prices(query_hour=10, cpu_hour=1, terabyte_month=20)
    valuation = Valuation(CostModel(), savings.months_of(15), prices)
    sizes = Stored("text", 1000 * GB, 100_000), Stored("orc", 500 * GB, 1000)
    # Queries of 20 s can gain only three quarters of that, however long a whole scan takes.
    found = valuation.saving(QueryGain(400, 100, 600), Demand(1200, 20), *sizes, 3)
    assert (found.seconds_per_query, found.query_hours, found.cpu_hours) == (15, 10, 20)
    assert (found.bytes, found.namenode_objects) == (500 * GB, 200_000 - 1000 - 3726)
    assert found.money == 10 * 10 + 20 + 1.5 * 20
    assert [savings.months_of(days) for days in (0.01, None)] == [1 / 30, 1]


def reviewed(*runs, zone=UTC, later=()):
    """Two queries took 10 s and 100 s before a change at noon. A run is (query, hour, seconds)."""

    def entry(query, hour, seconds):
        started = hour and NOON.replace(tzinfo=None) + timedelta(hours=hour - 12)
        return LogEntry(f"SELECT {query} FROM t", "", "a", seconds=seconds, started=started)

    keys = map(savings.key_of, Log([entry("x", 1, 1), entry("y", 1, 1)]).statements)
    baseline = {x: LoggedTime(runs=5, seconds=5 * y) for x, y in zip(keys, (10, 100), strict=True)}
    change = AppliedChange(at=NOON, plan="p", seconds_per_query=27.5, baseline=baseline)
    review = Review({"a.t": TableRecord(applied={"convert": change})}, zone)
    Log([entry(*each) for each in runs], review.watch)
    kept = [
        KeptCopy.model_construct(table="a.t", plan=x, can_be_undone=True) for x in ["p", *later]
    ]
    return next(review.changes(kept, " --cluster c.yaml"))


@pytest.mark.parametrize(
    ("runs", "verdict"),
    [
        ([("x", 13, 20)] * 3, "worse"),  # although the mean of all queries was 55 s
        ([("y", 13, 60)] * 3, "better"),
        ([("x", 13, 11), ("y", 13, 105)] * 2, "unchanged"),
        ([("x", 11, 99)] * 9 + [("x", 13, 5)] * 3, "better"),
        ([("x", 13, 99)] * 2, "unknown"),
        ([("z", 13, 99)] * 9, "unknown"),
        ([("x", None, 99)] * 9, "unknown"),
    ],
)
def test_only_later_runs_of_the_same_queries_judge_a_change(runs, verdict):
    assert reviewed(*runs).verdict == verdict


def test_a_review_has_the_promise_the_servers_zone_and_the_way_back():
    found = reviewed(*[("x", 13, 20)] * 3, later=[None])
    assert (found.seconds_before, found.seconds_promised, found.seconds_now) == (10, 5, 20)
    assert (found.undo, found.later_changes) == ("harness undo --table a.t --cluster c.yaml", 1)
    assert reviewed(*[("x", 13, 20)] * 3, zone=ZoneInfo("Asia/Taipei")).verdict == "unknown"


def test_a_policy_as_people_write_it_survives_the_plans_file():
    text = (
        "\ufeffinclude: App.*\r\nexclude: [tmp_*]\r\nmin_age: 0\r\nkeep: 1.5d\r\nmax_rewrite: 2 TiB"
    )
    (file := Path("policy.yaml")).write_bytes(text.encode())
    policy = documents.read_yaml(file, Policy)
    assert [policy.covers(x) for x in ("app.a", "app.tmp_a", "other.a")] == [True, False, False]
    assert (policy.min_age, policy.keep, policy.max_rewrite) == (0, 129_600, 2**41)
    assert Policy.model_validate_json(policy.model_dump_json()) == policy


@pytest.mark.parametrize(
    "text",
    [
        "keep: 7",
        "keep: 0",
        "target_size: 256",
        "actions: [drop]",
        "exlude: [a.b]",
        "format: 2",
        "include:",
    ],
)
def test_a_doubtful_policy_is_refused_before_the_cluster_is_needed(text):
    Path("policy.yaml").write_text(text)
    refusal = in_process("plan", "--policy", "policy.yaml", status=2).stderr
    assert "policy.yaml" in refusal and text.partition(":")[0] in refusal


def test_a_plan_replaces_no_file_that_is_not_a_plans():
    Path("run").mkdir()
    Path("run/report.html").write_text("mine")
    assert "belongs to no plan" in in_process("plan", "--out", "run", status=2).stderr


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        (lambda plan: plan.update(format=2), [], "newer release"),
        (lambda plan: plan["tables"][-1].update(action="convert"), [], "Only `none`"),
        (lambda plan: plan["tables"][0]["layout"].update(format="csv"), [], "needs correcting"),
        (lambda plan: None, ["--table", "a.absent"], "has no table a.absent"),
        (lambda plan: None, ["--accept-loss"], "not for a plan"),
        (lambda plan: None, [], "Add --yes"),
    ],
)
def test_apply_refuses_a_wrong_plan_or_option(edit, options, message):
    edit(document := warehouse_plan().model_dump(mode="json"))
    Path("plan.json").write_text(json.dumps(document))
    assert message in in_process("apply", ".", *options, status=2).stderr


def test_the_page_has_the_total_and_the_way_back_and_keeps_text_as_text():
    plan = warehouse_plan()
    plan.tables[-1].reason, plan.tables[-1].evidence = "<script>", "javascript:alert(1)"
    storage.write(plan, Path("tonight"), plans.FILE_NAME)
    assert plans.read(Path("tonight")) == plan
    page = in_process("report", "tonight", "--format", "html").stdout
    hours = sum(table.saving.query_hours for table in plan.tables[:25])
    assert f"Changing 25 of 26 tables would save {hours:,.0f} h of query time" in page
    assert "<code>harness undo --table warehouse.returns</code>" in page
    assert "<script>" not in page and 'href="javascript:' not in page
