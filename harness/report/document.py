"""A report as plain data. Its strings are plain text, which each output format escapes.

In sentences, `backticks` mark a command or a name.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Unit = Literal["seconds", "bytes", "count", "ratio", "hours"]
Mark = Literal["starting", "recommended"]
Tone = Literal["good", "bad", "unsure"]
RECOMMENDED = "recommended"


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2
    is_target: bool = False  # of a link, as every heading of level 2 is


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    numeric: list[str] = field(default_factory=list)  # the columns that align to the right
    sentences: list[str] = field(default_factory=list)  # the columns that need a whole line
    links: Mapping[str, str] = field(default_factory=dict)  # by the text in the first column


@dataclass(frozen=True)
class Code:
    text: str
    folded_under: str | None = None


@dataclass(frozen=True)
class ScriptFile:
    """Code that is meant to be copied whole."""

    text: str
    name: str
    path: str | None  # the script's file relative to the report, if there is a file


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    colour: int  # a layout keeps its number, and so its colour, through a report
    dots: Sequence[float] = ()
    hollow: bool = False
    remark: str = ""  # stands below the bar


@dataclass(frozen=True)
class Bars:
    title: str
    unit: Unit
    bars: list[Bar]


@dataclass(frozen=True)
class ChartLine:
    label: str
    colour: int
    values: list[float | None]  # one for each of the chart's steps


@dataclass(frozen=True)
class Lines:
    title: str
    unit: Unit
    axis: str
    steps: list[str]
    lines: list[ChartLine]
    marks: dict[int, str] = field(default_factory=dict)  # the steps before which something changed
    highlight: tuple[int, str] | None = None  # a step that the headline names, and its label


@dataclass(frozen=True)
class ChartPoint:
    bytes: float
    seconds: float
    mark: Mark | None = None


@dataclass(frozen=True)
class Scatter:
    title: str
    points: list[ChartPoint]


Chart = Bars | Lines | Scatter


@dataclass(frozen=True)
class Gallery:
    """Charts under a small heading. Only the HTML report shows them."""

    heading: str
    caption: str
    charts: Sequence[Chart]


Block = Heading | Paragraph | Note | Table | Code | ScriptFile | Gallery


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    detail: str = ""

    @property
    def text(self) -> str:
        return f"{self.value} ({self.detail})" if self.detail else self.value


@dataclass(frozen=True)
class Decision:
    """The top of a report, which must fit on a phone's screen."""

    headline: str
    tone: Tone
    facts: list[Fact]
    chart: Bars | Lines | None = None
    reservation: str = ""


@dataclass(frozen=True)
class JunitCase:
    group: str
    name: str
    outcome: Literal["passed", "failure", "error", "skipped"]
    message: str = ""
    seconds: float = 0


@dataclass(frozen=True)
class Report:
    title: str
    decision: Decision
    notes: list[str]
    summary: list[Block]  # what the terminal shows too, unless there is a `brief`
    details: list[Block] = field(default_factory=list)
    records: list[dict[str, object]] = field(default_factory=list)  # for CSV
    checks: list[JunitCase] = field(default_factory=list)  # for JUnit
    brief: list[Block] | None = None  # only for the terminal

    @property
    def blocks(self) -> list[Block]:
        return [*self.summary, *self.details]

    @property
    def sections(self) -> list[Heading]:
        return [each for each in self.blocks if isinstance(each, Heading) and each.level == 2]
