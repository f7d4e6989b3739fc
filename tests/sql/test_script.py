import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import HarnessError
from harness.sql import script, variables
from support import in_process


def texts(text):
    return [" ".join(each.text.split()) for each in script.split(text, "s.hql")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" ;; -- it's nothing; really\n/* nor; 'this */", []),
        ("SELECT 1;;SELECT 2", ["SELECT 1", "SELECT 2"]),
        ("SELECT 1 -- it's; one\n, 2 /* \"two;\n */;", ["SELECT 1 , 2"]),
        ("SELECT/**/1", ["SELECT 1"]),
        ("SELECT /*+ MAPJOIN(a) */ 1;", ["SELECT /*+ MAPJOIN(a) */ 1"]),
        ("SELECT ';--', \"/*;\", `a;b`; USE x", ["SELECT ';--', \"/*;\", `a;b`", "USE x"]),
        (r"SELECT 'it\'s;', '\\'; USE x", [r"SELECT 'it\'s;', '\\'", "USE x"]),
        (r"SELECT split(a, '\;')", [r"SELECT split(a, '\;')"]),
        (r"SET a=x\;y; SET b='x;y'", ["SET a=x;y", "SET b='x;y'"]),
        ("SET a=it's; SELECT 'b';", ["SET a=it's", "SELECT 'b'"]),
        ('SET quote=";\nSELECT "b";', ['SET quote="', 'SELECT "b"']),
        ("SET a=x--y -- why; not\n; SET b=1 /* so; */;", ["SET a=x--y", "SET b=1"]),
        ("dfs -ls /a/*; dfs -ls /*/b;", ["dfs -ls /a/*", "dfs -ls /*/b"]),
        ("!ls --all; DELETE FROM t /*;*/", ["!ls --all", "DELETE FROM t"]),
    ],
)
def test_statements(text, expected):
    assert texts(text) == expected


@given(
    values=st.lists(st.text(";'\"`\\-/* \na"), max_size=5),
    comment=st.text(";'\"`\\- a"),
)
def test_no_value_or_comment_moves_a_boundary(values, comment):
    escaped = [value.replace("\\", "\\\\").replace("'", "\\'") for value in values]
    wanted = [f"SELECT '{value}'" for value in escaped]
    text = "".join(f"/*{comment}*/ {each} --{comment}\n;" for each in wanted)
    assert [each.text for each in script.split(text, "")] == wanted


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_are_the_files_own(encoding, newline):
    text = "-- 表\n\nUSE a; /* x\n*/ SELECT\n/* y\n*/ '表';\nUSE b".replace("\n", newline)
    statements = script.decode(text.encode(encoding), "s.hql")
    assert [(each.line, each.ended) for each in statements] == [(3, True), (4, True), (7, False)]
    assert statements[1].text == "SELECT\n    \n   '表'"


def test_variables(monkeypatch):
    monkeypatch.setenv("TOWN", "Porto")
    hivevars, settings = {"a": r"\1", "b": "${a}", "which": "b"}, {"c": "3", "system:d": "4"}
    text = "${a} ${hivevar:${which}} ${hiveconf:c} ${system:d} ${env:TOWN} ${c} $a"
    assert variables.expand(text, hivevars, settings.get) == r"\1 \1 3 4 Porto ${c} $a"
    with pytest.raises(HarnessError, match="refers to itself"):
        variables.expand("${a}", {"a": "x${a}"}, settings.get)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-e", "USE a;\nSELECT 'b;"], "-e, line 2: the ' here is never closed"),
        (["-e", "USE a; /* b"], "-e, line 1: the /* here is never closed"),
        (["-f", "latin.hql"], "latin.hql, line 2: this is not UTF-8"),
        (["-f", "absent.hql"], "Cannot read absent.hql"),
        (["-f", "latin.hql", "-e", ""], "cannot go with -f"),
        (["-hivevar", "day"], "--hivevar takes NAME=VALUE"),
        (["-e", "SELECT 1"], "There is no cluster"),
    ],
)
def test_refusals(tmp_path, arguments, message):
    (tmp_path / "latin.hql").write_bytes("USE a;\nSELECT 'é';".encode("latin-1"))
    assert message in in_process("sql", *arguments, status=2, HARNESS_HOME=tmp_path).stderr
