"""The real twmask files as a data set, and a table of one row, each with its right answers."""

import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness.cluster import manifest
from harness.measure import questions
from harness.measure.questions import Question
from harness.sources import locations
from harness.sources.base import ReadOptions
from harness.sources.files import FileSource
from harness.verify.answers import Answer
from harness.verify.check import AnswerCheck
from harness.verify.judge import Judge
from harness.workload import catalog
from perf import rig

DAY = "2020-02-17"
QUERIES = ["day_by_time", "daily_totals"]
LAYOUTS = ["text", "compacted", "parquet", "partitioned"]
ONE_ROW = Question("one_row", "SELECT sum(n) FROM default.one_row", Judge(""))
ONE_ROW.judge.trust(AnswerCheck(None, ["n"], [(7,)]), lambda _: Answer(["n"], [(7,)]))


@dataclass(frozen=True)
class Masks:
    name: str
    workload: Path
    files: Path

    @classmethod
    def named(cls, name: str, source: Path, scratch: Path) -> "Masks":
        """Copy twmask under another name, so that two sets can be on the cluster at once."""
        workload = shutil.copytree(catalog.find("twmask").folder, scratch / name)
        for file in [workload / "workload.yaml", *workload.glob("queries/*")]:
            file.write_text(file.read_text("utf-8").replace("twmask", name), "utf-8")
        return cls(name, workload, rig.unpacked(source, scratch / f"{name}-files"))

    @property
    def options(self) -> list[object]:
        return ["--dataset", self.workload, "--source", self.files]

    @cached_property
    def questions(self) -> list[Question]:
        workload = catalog.find(str(self.workload))
        (files,) = locations.source_files(workload, self.files)
        with tempfile.TemporaryDirectory() as scratch:
            options = ReadOptions(Path(scratch), Path(scratch, "rejects.csv"), 0.01)
            reference = FileSource(files).read(options).reference
        return questions.ask(
            workload.queries(QUERIES), {"day": DAY}, workload.definition, reference
        )

    def views(self, layout: str) -> dict[str, str]:
        return {self.name: f"{self.name}__{layout}"}


def make_one_row() -> None:
    manifest.require().hdfs().write("/one_row/row", b"7\n")
    with rig.connect() as hive:
        hive.run("CREATE EXTERNAL TABLE IF NOT EXISTS default.one_row (n INT) LOCATION '/one_row'")
