"""Where SQL leaves a choice, every right answer passes and a wrong one does not."""

import shutil
from datetime import datetime, timedelta

import pytest

from harness.sources.base import ReadOptions
from harness.sources.files import FileSource
from harness.sql import dialect
from harness.verify.check import AnswerCheck
from harness.workload import catalog
from support import only_table, workload

NOW = datetime(2024, 3, 2, 0, 0, 0, 500_000)
ROWS = "who,team,score,share\na,x,3,0.1\nb,x,2,0.2\nc,x,2,0.35\nd,y,1,0.5\ne,y,1,0.7\n"
BY_SCORE = "SELECT who FROM scores ORDER BY score DESC"
NUMBERED = (
    "(SELECT *, row_number() OVER (PARTITION BY team ORDER BY score DESC) AS n FROM scores) t"
)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    (folder / "s.csv").write_text(ROWS)
    numbers = [{"name": "score", "type": "int"}, {"name": "share", "type": "double"}]
    dataset = workload(folder / "scores", [{"name": "who"}, {"name": "team"}, *numbers])
    source = FileSource(only_table(catalog.find(str(dataset)), folder / "s.csv"))
    reference = source.read(
        ReadOptions(scratch := tmp_path_factory.mktemp("spool"), folder, 0)
    ).reference
    shutil.rmtree(scratch)  # which the reference must outlast
    return reference


def outcome(reference, sql, answer):
    found = reference.answer(sql)
    check = AnswerCheck(dialect.parse(sql), found.columns, found.whole())
    return check.outcome(answer, reference.fetch, lambda: (NOW - timedelta(seconds=1), NOW))


def verdicts(reference, sql, answers):
    outcomes = [outcome(reference, sql, answer) for answer in answers]
    return ["wrong" if x.difference else "unchecked" if x.unchecked else "right" for x in outcomes]


@pytest.mark.parametrize(
    ("sql", "right", "wrong"),
    [
        ("SELECT who FROM scores", "abcde edcba", "abcd abcdd abcdef"),
        (BY_SCORE, "abcde acbed", "bacde abdce"),
        (f"{BY_SCORE} LIMIT 2", "ab ac", "ad bc abc aa a"),
        (f"{BY_SCORE} LIMIT 2, 2", "bd cd ce", "ad bc de"),
        (f"{BY_SCORE}, who LIMIT 2", "ab", "ac"),
        ("SELECT who FROM scores LIMIT 2", "ab eb", "aa ax"),
        ("SELECT who FROM scores WHERE team = 'x' LIMIT 2", "ab cb", "ad"),
        ("SELECT who AS score FROM scores ORDER BY score", "abcde", "dbcae"),
        ("SELECT who FROM scores ORDER BY 1 DESC", "edcba", "abcde"),
        ("SELECT who FROM scores SORT BY score DESC LIMIT 2", "ab ac", "ad de"),
        ("SELECT who FROM scores SORT BY score", "abcde ceabd", "abcd"),
        ("SELECT who FROM scores GROUP BY who ORDER BY max(score) LIMIT 1", "d e", "a"),
        ("SELECT who FROM scores ORDER BY rand() LIMIT 2", "ab ed ca", "aa ax a"),
        ("SELECT who FROM scores WHERE team = 'x' AND rand() < 0.5", "a cb abc", "d aa"),
        (f"SELECT who FROM {NUMBERED} WHERE n = 1", "ad ea", "bd a ade de"),
        (f"SELECT who FROM {NUMBERED} WHERE n <= 2", "abde acde", "bcde abcd abcde"),
        (f"SELECT who FROM {NUMBERED} WHERE n > 1 AND who <> 'd'", "bc bce", "be abc bcd"),
        (f"SELECT who FROM {NUMBERED} WHERE n = 2 ORDER BY team DESC", "db ec", "bd ea"),
        (f"SELECT who FROM {NUMBERED} WHERE n < 3 ORDER BY who LIMIT 3", "abd acd", "abc ade abe"),
        (f"WITH w AS (SELECT who, n FROM {NUMBERED}) SELECT who FROM w WHERE n = 2", "bd ce", "bc"),
        ("SELECT who FROM scores QUALIFY row_number() OVER (ORDER BY score) = 1", "d e", "b de"),
        (f"SELECT who FROM ({BY_SCORE} LIMIT 2) t ORDER BY who DESC", "ba ca", "ab cb"),
        (f"SELECT max(who) FROM {NUMBERED} WHERE n = 1", "d e", ""),
        (f"SELECT min(who) FROM {NUMBERED} WHERE n = 1", "a", "b"),
    ],
)
def test_order_counts_only_where_the_query_fixes_it(reference, sql, right, wrong):
    answers = [[(who,) for who in each] for each in right.split() + wrong.split()]
    expected = ["right"] * len(right.split()) + ["wrong"] * len(wrong.split())
    assert verdicts(reference, sql, answers) == expected


@pytest.mark.parametrize(
    ("sql", "right", "wrong"),
    [
        (
            f"SELECT who, n FROM {NUMBERED} WHERE team = 'y'",
            [[("d", 1), ("e", 2)], [("d", 2), ("e", 1)]],
            [[("d", 1), ("e", 1)], [("d", 1), ("e", 3)]],
        ),
        (
            "SELECT collect_list(score), concat_ws('+', collect_set(team)) FROM scores",
            [[((1, 2, 3, 2, 1), "y+x")], [((3, 2, 2, 1, 1), "x+y")]],
            [[((1, 2, 3, 3, 1), "x+y")], [((3, 2, 2, 1, 1), "x")]],
        ),
        (
            "SELECT l FROM (SELECT collect_list(who) AS l FROM scores WHERE team = 'y') t",
            [[(("d", "e"),)], [(("e", "d"),)]],
            [[(("d",),)]],
        ),
        ("SELECT sort_array(collect_set(team)) FROM scores", [[(("x", "y"),)]], [[(("y", "x"),)]]),
        ("SELECT percentile_approx(share, 0.5) FROM scores", [[(0.275,)]], [[(0.35,)]]),
        ("SELECT percentile_approx(share, 0.5, 4) FROM scores", [[(0.3,)], [(0.4,)]], [[(0.8,)]]),
        (
            "SELECT who, floor(rand() * 10) FROM scores WHERE team = 'y'",
            [[("d", 0), ("e", 9)], [("e", 4), ("d", 4)]],
            [[("d", 0), ("e", 10)], [("d", 1), ("a", 1)]],
        ),
        ("SELECT who, rand() FROM scores LIMIT 1", [[("e", 0.3)]], [[("z", 0.3)], [("a", 1.5)]]),
        ("SELECT current_date", [[("2024-03-01",)], [("2024-03-02",)]], [[("2024-03-03",)]]),
        (
            "SELECT current_timestamp()",
            [[("2024-03-02 00:00:00.100000",)]],
            [[("2024-03-02 00:00:01",)]],
        ),
        # The sum is 0.65 or a hair less, by the order of the rows.
        (
            "SELECT round(sum(share), 1) FROM scores WHERE team = 'x'",
            [[(0.6,)], [(0.7,)]],
            [[(0.8,)]],
        ),
    ],
)
def test_a_value_that_is_left_open_has_bounds(reference, sql, right, wrong):
    assert verdicts(reference, sql, right + wrong) == ["right"] * len(right) + ["wrong"] * len(
        wrong
    )


def test_columns_that_ties_do_not_decide_are_still_compared(reference):
    sql = "SELECT who, lag(who) OVER (ORDER BY score) FROM scores WHERE team = 'y'"
    answers = [[("d", "e"), ("e", None)], [("d", None), ("e", "d")], [("d", None), ("z", "d")]]
    assert verdicts(reference, sql, answers) == ["right", "right", "wrong"]


def test_numbers_that_ties_deal_out_may_go_to_any_of_the_tied_rows(reference):
    """Too many ties for any of the orders that are tried to be the answer's."""
    numbers = "(SELECT posexplode(split(space(39), ' ')) AS (at, x)) t"
    sql = f"SELECT ntile(4) OVER (ORDER BY x), at, at % 2 FROM {numbers}"
    right = [(at % 4 + 1, at, at % 2) for at in range(40)]
    lost, uneven = right[1:], [(2, 0, 0), *right[1:]]
    swapped = [(1, 0, 1), (2, 1, 0), *right[2:]]
    assert verdicts(reference, sql, [right, lost, uneven, swapped]) == ["unchecked", *["wrong"] * 3]


JOINED = "concat_ws('+', collect_list(who))"
BY_TEAM = f"(SELECT team, {JOINED} AS l FROM scores GROUP BY team) t"


@pytest.mark.parametrize(
    ("sql", "answers"),
    [
        (
            f"SELECT team, coalesce(l, 'none') AS l FROM {BY_TEAM}",
            {"right": "x,c+a+b y,e+d", "wrong": "x,c+a y,e+d"},
        ),
        (
            f"WITH w AS (SELECT * FROM {BY_TEAM}) SELECT l AS m FROM w",
            {"right": "c+a+b e+d", "wrong": "c+a+a e+d"},
        ),
        (
            f"SELECT team, upper({JOINED}) FROM scores GROUP BY team",
            {"unchecked": "x,C+A+B y,E+D", "wrong": "x,C+A+B z,E+D"},
        ),
        (
            "SELECT team, collect_list(who)[0] FROM scores GROUP BY team",
            {"unchecked": "x,c y,e", "wrong": "x,c x,e"},
        ),
        (
            "SELECT team, p || w FROM (SELECT team, collect_list(who) AS l FROM scores WHERE "
            "team = 'y' GROUP BY team) t LATERAL VIEW posexplode(l) v AS p, w",
            {"unchecked": "y,0e y,1d", "wrong": "y,0e"},
        ),
        (f"SELECT team FROM {BY_TEAM} WHERE l LIKE 'e%'", {"unchecked": "y"}),
        (f"SELECT team FROM {BY_TEAM} WHERE l IS NOT NULL", {"wrong": "y"}),
        (f"SELECT team FROM {BY_TEAM} WHERE size(split(l, '[+]')) > 2", {"wrong": "y"}),
        (
            f"SELECT {JOINED} AS who FROM scores WHERE who > 'c'",
            {"right": "e+d", "wrong": "e+c"},
        ),
        (
            "SELECT l FROM (SELECT concat_ws('', collect_list(w)) AS l FROM scores LATERAL VIEW "
            "explode(array(who, '!')) v AS w GROUP BY who) t LIMIT 2",
            {"right": "!a !e", "wrong": "!a !z"},
        ),
    ],
)
def test_the_order_of_a_collected_list_is_followed_through_the_query(reference, sql, answers):
    rows = [[tuple(row.split(",")) for row in each.split()] for each in answers.values()]
    assert verdicts(reference, sql, rows) == list(answers)


def test_one_side_of_a_join_is_looked_up_under_a_limit(reference):
    sql = "SELECT a.* FROM scores a JOIN scores b ON a.who = b.who LIMIT 1"
    answers = [[("e", "y", 1, 0.7)], [("c", "x", 2, 0.35)], [("c", "y", 2, 0.35)]]
    assert verdicts(reference, sql, answers) == ["right", "right", "wrong"]


def test_a_count_of_rows_picked_by_chance_is_not_called_verified(reference):
    sql = "SELECT count(*) + 0.5 FROM scores WHERE rand() < 0.5"
    assert verdicts(reference, sql, [[(9,)]]) == ["unchecked"]


def test_a_limit_is_checked_without_holding_the_rows_that_tie(reference, monkeypatch):
    monkeypatch.setattr("harness.verify.answers.ROW_LIMIT", 100)
    sql = "SELECT who, at FROM scores LATERAL VIEW posexplode(split(space(9999), ' ')) t AS at, x"
    answers = [[("e", 9999), ("c", 5)], [("e", 10_000), ("c", 5)]]
    assert verdicts(reference, f"{sql} LIMIT 2", answers) == ["right", "wrong"]


def test_sixty_nested_ifs_are_translated(reference):
    nested = "".join(f"if(score = {n}, {n * n}, " for n in range(60)) + "-1" + ")" * 60
    assert reference.answer(f"SELECT sum({nested}) FROM scores").whole() == [(19,)]
