"""The examples of docs/api.md, run as a notebook would run them: in a thread, on a real cluster."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import api
from support import CHECKOUT, clear

EXAMPLES = re.findall(r"^```python\n(.*?)^```", (CHECKOUT / "docs/api.md").read_text(), re.M | re.S)


def test_a_plan_that_is_not_run_changes_nothing_and_lets_the_callers_error_through(database):
    table = database.sales()
    before = table.contents()
    with pytest.raises(FileNotFoundError), api.compact(table.name) as plan:
        Path("absent").read_text()
    with pytest.raises(api.InputError, match="inside its `with` block"):
        plan.run()
    assert "6 files" in str(plan) and table.contents() == before


def test_the_manuals_examples_go_from_a_survey_to_an_undo(database, capfd):
    files = {f"day={n % 2}/{n}": f"{n}\n".encode() for n in range(1, 7)}
    table = database.table("(n INT) PARTITIONED BY (day STRING)", files, "events")
    Path("queries.sql").write_text("SELECT day, sum(n) FROM events GROUP BY day;\n")
    names, states, printed = {}, [], []
    handlers = list(map(signal.getsignal, signal.valid_signals()))

    def run_examples():
        names["print"] = lambda *values: printed.append(" ".join(map(str, values)))
        for example in EXAMPLES:
            exec(re.sub(r'"app\b', f'"{database.name}', example), names)
            states.append(table.contents())

    try:
        with ThreadPoolExecutor(1) as worker:
            worker.submit(run_examples).result()
        assert capfd.readouterr() == ("", "")
    finally:
        clear(database.cluster, ["events"])
    assert handlers == list(map(signal.getsignal, signal.valid_signals()))
    assert printed[0] == f"{table.name} 6 2" and any("Building orc" in x for x in printed)
    assert names["run"].wrong_answers == 0 and names["sizes"]["text"] > 0
    assert any(len(state) == 2 and b"".join(state.values()).count(b"\n") == 6 for state in states)
    assert any(all(x.startswith(b"ORC") for x in state.values()) for state in states)
    assert states[-1] == files
    assert isinstance(names["refusal"], names["api"].InputError)
