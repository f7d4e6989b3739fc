"""Results with made-up timings, for the code that reads nothing but a result."""

import random
from datetime import UTC, datetime

from harness.results import model, storage, stress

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
