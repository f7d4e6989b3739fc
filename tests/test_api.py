"""What the API promises to a program, as far as that needs no cluster."""

import ast
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import made_up
from harness import api, interruption
from support import CHECKOUT

SETTINGS = """
import csv, os, signal, sys, threading
def settings():
    handlers = [signal.getsignal(each) for each in signal.valid_signals()]
    return dict(os.environ), handlers, csv.field_size_limit(), sys.getrecursionlimit(), os.getcwd()
before = settings()
from harness import api
[getattr(api, name) for name in api.__all__]
(worker := threading.Thread(target=api.init, args=["n.csv"], kwargs={"out": "n"})).start()
worker.join()
assert settings() == before
"""


class Steps(api.Progress):
    def __init__(self):
        self.titles = []

    def step(self, title):
        self.titles.append(title)
        return super().step(title)


def source_nodes():
    return [x for f in (CHECKOUT / "harness").rglob("*.py") for x in ast.parse(f.read_text()).body]


@pytest.mark.thorough
def test_a_job_prints_nothing_and_changes_no_setting_of_the_process():
    Path("n.csv").write_text("n\n1\n2\n")
    done = subprocess.run([sys.executable, "-c", SETTINGS], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert Path("n/workload.yaml").exists()


def test_jobs_in_two_threads_report_to_their_own_objects():
    def write(name):
        Path(f"{name}.csv").write_text("n\n1\n2\n")
        written = api.init(f"{name}.csv", out=name, progress=(steps := Steps()))
        return written.definition.name, " ".join(steps.titles)

    with ThreadPoolExecutor(2) as pool:
        (one, first), (other, second) = pool.map(write, ["apples", "pears"])
    assert (one, other) == ("apples", "pears")
    assert "apples.csv" in first and "pears.csv" not in first and "pears.csv" in second


def test_a_time_limit_interrupts_the_thread_that_set_it():
    def work():
        with pytest.raises(interruption.TimeUp), interruption.after(0.05):
            while True:
                pass
        return "interrupted"

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(work).result() == "interrupted"


def test_a_regression_is_returned_and_not_raised():
    new = made_up.result()
    made_up.slow_down(new.measurements[0], 3)
    assert api.compare(made_up.store(made_up.result(), Path("base")), new).outcome == "regression"


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.init("absent.csv", out="out"),
        lambda: api.compare("absent", "absent"),
        lambda: api.bench("twmask", runs=0),
        lambda: api.bench("twmask", budget=60),
        lambda: api.bench("twmask", scale="huge"),
        lambda: api.bench("twmask", builder="spark"),
        lambda: api.bench("twmask", max_rejects=5),
    ],
)
def test_wrong_arguments_raise_an_input_error(call):
    with pytest.raises(api.InputError):
        call()


def test_no_cluster_is_a_reason_to_try_later():
    with pytest.raises(api.UnavailableError), api.compact("app.events"):
        pass


def test_every_error_says_by_its_class_what_the_caller_can_do():
    raised = (x.exc for top in source_nodes() for x in ast.walk(top) if isinstance(x, ast.Raise))
    assert not [x for x in raised if x and ast.unparse(x).startswith("HarnessError(")]


def test_no_two_classes_share_a_name():
    names = Counter(x.name for x in source_nodes() if isinstance(x, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
