"""Tab completion of keywords, tables, and the columns of the tables that the statement names."""

import re
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from harness.connect.hive import Hive
from harness.errors import HarnessError

KEYWORDS = """
    ADD ALTER ANALYZE AND ARRAY ASC BETWEEN BIGINT BOOLEAN BUCKETS BY CASCADE CASE CAST CLUSTERED
    COLUMNS COMMENT COMPUTE CREATE CROSS DATA DATABASE DATABASES DATE DECIMAL DELETE DELIMITED DESC
    DESCRIBE DIRECTORY DISTINCT DISTRIBUTE DOUBLE DROP ELSE END EXISTS EXPLAIN EXTENDED EXTERNAL
    FIELDS FORMAT FORMATTED FROM FULL FUNCTION FUNCTIONS GROUP HAVING IF INNER INPATH INSERT INT
    INTO JOIN LATERAL LEFT LIKE LIMIT LINES LOAD LOCAL LOCATION MAP MSCK NOT NULL ON OR ORC ORDER
    OUTER OVER OVERWRITE PARQUET PARTITION PARTITIONED PARTITIONS RENAME REPAIR RIGHT ROW SELECT SET
    SHOW SORT SOURCE STATISTICS STORED STRING STRUCT TABLE TABLES TBLPROPERTIES TEMPORARY TERMINATED
    TEXTFILE THEN TIMESTAMP TRUNCATE UNION UPDATE USE VALUES VIEW WHEN WHERE WITH
"""


class NameCompleter(Completer):
    """A completer that caches Hive's answers, so each statement needs a new instance."""

    def __init__(self, hive: Hive) -> None:
        self._hive = hive
        self._answers: dict[str, list[str]] = {}

    def get_completions(self, document: Document, _event: CompleteEvent) -> Iterator[Completion]:
        name = re.split(r"[^\w.]", document.text_before_cursor)[-1].lower()
        qualifier, _, typed = name.rpartition(".")
        databases = self._ask("SHOW DATABASES")
        if qualifier in databases:
            names = self._tables(qualifier)
        elif qualifier:
            names = self._columns(document.text)
        else:
            names = self._columns(document.text) + self._tables("") + databases + KEYWORDS.split()
        for each in dict.fromkeys(names):
            if each.lower().startswith(typed):
                yield Completion(each, -len(typed))

    def _tables(self, database: str) -> list[str]:
        return self._ask(f"SHOW TABLES IN `{database}`" if database else "SHOW TABLES")

    def _columns(self, text: str) -> list[str]:
        columns = []
        for database, table in re.findall(r"(?:(\w+)\.)?(\w+)", text.lower().replace("`", "")):
            if database in ("", *self._ask("SHOW DATABASES")) and table in self._tables(database):
                name = f"`{database}`.`{table}`" if database else f"`{table}`"
                columns += self._ask(f"SHOW COLUMNS IN {name}")
        return columns

    def _ask(self, sql: str) -> list[str]:
        if sql not in self._answers:
            self._answers[sql] = []
            with suppress(HarnessError):  # the next statement will report a lost connection
                self._answers[sql] = [row[0].strip() for row in self._hive.rows(sql)]
        return self._answers[sql]
