"""Results with made-up timings, for the code that reads nothing but a result."""

import random
from datetime import UTC, datetime
from functools import partial

from harness.maintain.plans import selection
from harness.maintain.plans.prospects import Mergeable, NewLayout, Prospect
from harness.maintain.plans.savings import Demand, QueryGain, Stored, Valuation
from harness.predict.costs import CostModel
from harness.results import advice, forecast, model, storage, stress
from harness.results.plan import EarlierChange, WarehousePlan
from harness.results.policy import Policy
from harness.results.survey import TableFacts
from harness.sql.spec import Spec
from harness.workload.layout import Storage

LAYOUTS = {"text": 8.0, "compacted": 4.0, "parquet": 2.0, "partitioned": 1.0}
QUERIES = ["q1", "q2", "q3", "q4"]
STARTED = datetime(2020, 1, 1, tzinfo=UTC)


def result(seed=0, runs=10, noise=0.02, machine=1.0, layouts=LAYOUTS, queries=QUERIES):
    chance = random.Random(seed)

    def samples(seconds):
        times = [seconds * machine * chance.lognormvariate(0, noise) for _ in range(runs)]
        return [
            model.TimedRun(round=number, started=STARTED, seconds=each, bytes_read=1000)
            for number, each in enumerate(times, 1)
        ]

    return model.Result(
        format=1,
        run=model.Run(
            started=STARTED,
            complete=True,
            engines=["tez"],
            rounds=runs,
            seed=1,
            timeout_seconds=60,
            read_seconds=1,
            parameters_from_data=[],
        ),
        dataset=model.Dataset(
            name="made_up",
            origin="files",
            fingerprint="f" * 64,
            files=10,
            bytes=1000,
            rows=100,
            rejected_rows=0,
        ),
        environment=model.Environment(
            provider="native",
            profile="tuned",
            versions={"hive": "4.0.1"},
            processor="any",
            workers=1,
            cores=2,
            memory_mb=8192,
            yarn_memory_mb=4096,
            settings={"a.setting": 1},
        ),
        parameters={"day": "2020-02-17"},
        queries=[model.Query(name=name, sql="SELECT 1", columns=["n"], rows=1) for name in queries],
        layouts=[
            model.MeasuredLayout(
                name=name,
                builder="hive",
                ddl="CREATE",
                files=10,
                bytes=1000,
                rows=100,
                build_seconds=1,
            )
            for name in layouts
        ],
        controls=[model.Control(engine="tez", samples=samples(1))],
        measurements=[
            model.Measurement(
                layout=layout,
                builder="hive",
                query=query,
                engine="tez",
                answer="verified",
                plan="a plan",
                samples=samples(seconds),
            )
            for query in queries
            for layout, seconds in layouts.items()
        ],
        answers={name: [[1]] for name in queries},
    )


def predicted(recommended="partitioned", others=200, **more):
    """A forecast for the layouts of `result`, and for worse ones."""
    chance = random.Random(0)

    def candidate(name, seconds, size):
        keys = {"format": "orc", "source_mb_per_file": 512, "partition_by": ["day"]}
        keys |= {"sort_by": ["code", "dt"], "row_group_mb": 8}
        query = forecast.QueryForecast(bytes_read=size // 4, files_read=3, seconds=seconds)
        return forecast.LayoutForecast(
            name=name,
            definition={"format": "text"} if name == "text" else keys,
            is_own=name in ("text", "compacted"),
            **{"bytes": size, "files": 7, "partitions": 0, "build_seconds": 9},
            **{"seconds": seconds, "cost": seconds, "queries": dict.fromkeys(QUERIES, query)},
        )

    candidates = [candidate(x, 1.5 * time, int(time * 3e7)) for x, time in LAYOUTS.items()]
    for number in range(others):
        size = chance.randrange(10**7, 10**8)
        candidates.append(candidate(f"orc_by_day_{number}", chance.uniform(1.6, 6), size))
    finding = partial(forecast.FilterFinding, query="q1", table="t", layout="partitioned")
    filters = [
        finding(condition="day = '2020-02-17'", effect="partitions", reason="It is the key."),
        finding(condition="day = '2020-02-17'", effect="nothing", reason="Text.", layout="text"),
        finding(condition="n = 1", effect="nothing", reason="Not shown.", layout="compacted"),
        finding(
            condition="code LIKE '<b>%'",
            effect="nothing",
            reason="Hive compares no `LIKE` with the minimum and the maximum of a row group.",
            rewrite="code >= '<b>' AND code < '<b?'",
            rewritten_query="SELECT 1 FROM t WHERE code >= '<b>' AND code < '<b?'",
            checked_on="sample",
        ),
    ]
    return advice.SavedForecast(
        **{"workload": "made_up", "engine": "tez", "base": "text", "is_calibrated": False},
        shares={"t": 0.031},
        weights=dict.fromkeys(QUERIES, 1),
        recommended=recommended,
        reason="It reads the least.",
        candidates=sorted(candidates, key=lambda each: each.cost),
        filters=filters,
        **more,
    )


def stressed(users=(1, 2, 4)):
    run = result()

    def stage(layout, count):
        request = stress.Request(query="q1", seconds=LAYOUTS[layout] * count, answer="verified")
        requests = [request] * round(240 / LAYOUTS[layout])
        return stress.Stage(layout=layout, users=count, seconds=240, warmups=[], requests=requests)

    return stress.StressResult(
        format=1,
        started=STARTED,
        dataset=run.dataset,
        environment=run.environment,
        parameters={},
        duration_seconds=240,
        tasks_per_user=1,
        connect_seconds=[3],
        stages=[stage(layout, count) for layout in LAYOUTS for count in users],
    )


def slow_down(measurement, factor):
    for sample in measurement.samples:
        sample.seconds *= factor


def store(made, folder):
    folder.mkdir(parents=True, exist_ok=True)
    storage.write(made, folder)
    return folder


def prospect(name, files=1000, runs=100, partitions=10, size=10**9):
    """A text table whose partitions could each be compacted into one file."""
    facts = TableFacts(name=name, format="text", files=files, bytes=size, partitions=partitions)
    mergeable = [
        Mergeable(f"day={n}", f"/{name}/day={n}", files // partitions, size // partitions, 1)
        for n in range(partitions)
    ]
    spec = Spec({"n": "int"}, {"day": "string"}, "text", "none")
    return Prospect(facts, Demand(runs), spec, copies=3, mergeable=mergeable)


def warehouse_plan():
    policy = Policy(prices={"currency": "EUR", "cpu_hour": 0.05, "terabyte_month": 20})
    prospects = [
        prospect(f"warehouse.orders_by_customer_{n}", 50_000 // n, 2000 // n, size=10**11 // n)
        for n in range(1, 26)
    ]
    layout = Storage(format="orc", source_mb_per_file=256, partition_by=["day"], sort_by=["n"])
    stored, gain = Stored("orc", 10**10, 400), QueryGain(900, 60, 1500)
    prospects[0].conversion = NewLayout(layout, stored, "measured", gain)
    prospects[0].evidence = "evidence/orders"
    prospects.append(Prospect(TableFacts(name="warehouse.healthy")))
    times = {"seconds_before": 2, "seconds_promised": 1, "seconds_now": 9, "runs": 40}
    now, undo = datetime(2024, 3, 5, tzinfo=UTC), "harness undo --table warehouse.returns"
    return WarehousePlan(
        id="1",
        created=now,
        policy=policy,
        has_log=True,
        days=7,
        tables=selection.decided(
            prospects, Valuation(CostModel(), 7 / 30, policy.prices), None, None
        ),
        earlier=[
            EarlierChange(
                name="warehouse.returns",
                action="convert",
                applied=now,
                verdict="worse",
                undo=undo,
                **times,
            )
        ],
    )
