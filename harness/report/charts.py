"""Charts as inline SVG that follows the page's colours and fonts."""

import io
import textwrap
import threading
from collections.abc import Callable

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator
from rich.cells import cell_len, chop_cells

from harness.report import wording
from harness.report.document import Bar, Bars, Chart, Lines, Scatter, Unit

# Okabe and Ito's palette, which colour-blind readers can tell apart. Lines differ in marker too.
COLOURS = ["#D55E00", "#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#0072B2", "#F0E442"]
MARKERS = "osD^vPX"
INK = "#010203"  # stands for the page's text colour until the SVG is written
WIDTH_INCHES = 4.2  # one chart fits a phone, and two fit side by side on a desktop
# In characters. A label that does not fit beside its bar goes above it, wrapped at LINE_WIDTH.
BESIDE_A_BAR, LINE_WIDTH = 18, 42
REMARK_WIDTHS = {True: 28, False: LINE_WIDTH}  # by whether the labels stand beside the bars
CLOSE = 0.03  # of the axis. A line this close to another would hide it
BAR_INCHES, LINE_INCHES = 0.3, 0.17
MOST_TICKS = 5
MARK_STYLES = {"starting": 0, "recommended": 3}
WIDE_RANGE = 5  # the ratio of the largest value to the smallest, above which an axis is logarithmic
STYLE = {
    "svg.fonttype": "none",  # text stays text, so the browser's fonts draw Chinese
    "text.parse_math": False,
    # With the fallback font named here, matplotlib does not warn of missing glyphs.
    "font.family": ["DejaVu Sans", "Last Resort High-Efficiency"],
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **dict.fromkeys(["text.color", "axes.edgecolor", "axes.labelcolor"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], INK),
}
DRAWING = threading.Lock()  # matplotlib's settings are global, so one chart is drawn at a time
SPELLING: dict[Unit, Callable[[float], str]] = {
    "seconds": wording.seconds,
    "bytes": wording.size,
    "count": lambda number: f"{number:,.1f}".removesuffix(".0"),
    "ratio": wording.times,
    "hours": wording.hours,
}
TICKS: dict[Unit, EngFormatter | str] = {
    "seconds": "{x:g} s",
    "bytes": EngFormatter("B"),
    "count": "{x:,.0f}",
    "ratio": "{x:g}×",
    "hours": "{x:,g} h",
}


def svg(chart: Chart) -> str:
    salted = STYLE | {"svg.hashsalt": repr(chart)}  # ids that differ by chart, and not by run
    with DRAWING, matplotlib.rc_context(salted):  # type: ignore[arg-type]
        figure = Figure(layout="constrained")
        axes = figure.subplots()
        match chart:
            case Bars():
                height = _draw_bars(axes, chart)
            case Lines():
                height = _draw_lines(axes, chart)
            case Scatter():
                height = _draw_scatter(axes, chart)
        figure.set_size_inches(WIDTH_INCHES, height)
        drawing = io.StringIO()
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(drawing, format="svg", transparent=True, metadata=no_metadata)
    text = drawing.getvalue()
    return text[text.index("<svg") :].replace(INK, "currentColor")


def description(chart: Chart) -> str:
    """Describe the chart for a screen reader."""
    if isinstance(chart, Scatter):
        return f"{chart.title} of {len(chart.points)} layouts; the table gives the best"
    if isinstance(chart, Lines):
        return f"{chart.title} by {chart.axis}; the table gives the figures"
    return ", ".join(f"{bar.label} {SPELLING[chart.unit](bar.value)}" for bar in chart.bars)


def _draw_bars(axes: Axes, chart: Bars) -> float:
    """Draw the bars and return the figure's height. The vertical axis is in inches from the top."""
    values = [0, _mark(chart.unit), *(x for bar in chart.bars for x in (bar.value, *bar.dots))]
    span = max(values) - min(values) or 1
    axes.set_xlim(min(values) * 1.05, max(values) + span * 0.3)
    labels = [_wrapped(bar.label) for bar in chart.bars]
    are_beside, rows, bottom = _are_short(labels), [], 0.0
    for label, bar in zip(labels, chart.bars, strict=True):
        if not are_beside:
            bottom += LINE_INCHES * _lines(label)
            at_the_left = axes.get_yaxis_transform()
            axes.text(0.01, bottom + 0.03, label, transform=at_the_left, va="bottom")
        rows.append(bottom + BAR_INCHES / 2)
        _draw_bar(axes, bar, rows[-1], chart.unit)
        bottom += BAR_INCHES
        if bar.remark:
            remark = textwrap.fill(f"▲ {bar.remark}", REMARK_WIDTHS[are_beside])
            at_the_left = axes.get_yaxis_transform()
            axes.text(0.01, bottom - 0.03, remark, transform=at_the_left, va="top", fontsize=9)
            bottom += LINE_INCHES * _lines(remark)
    axes.set_ylim(bottom or 1, 0)
    axes.set_yticks(*((rows, labels) if are_beside else ([], [])))
    axes.spines.left.set_visible(False)
    axes.axvline(0, color=INK, linewidth=0.8)
    if chart.unit == "ratio":
        axes.vlines([1] * len(rows), *np.add.outer([-0.13, 0.13], rows), color=INK, linewidth=1)
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator(3, integer=chart.unit in ("bytes", "count")))
    axes.xaxis.set_major_formatter(TICKS[chart.unit])
    return bottom + 0.35


def _draw_bar(axes: Axes, bar: Bar, row: float, unit: Unit) -> None:
    colour, thickness = COLOURS[bar.colour % len(COLOURS)], 0.66 * BAR_INCHES
    axes.barh(row, bar.value, thickness, color=colour, edgecolor=colour, fill=not bar.hollow)
    spread = row + 0.35 * thickness * np.linspace(-1, 1, len(bar.dots) + 2)[1:-1]
    axes.plot(bar.dots, spread, "o", color=INK, markersize=2.4, gid=f"runs-{row:.2f}")
    end = max([_mark(unit), bar.value, *bar.dots])
    axes.annotate(
        SPELLING[unit](bar.value), (end, row), (5, 0), textcoords="offset points", va="center"
    )


def _mark(unit: Unit) -> int:
    """Return the value that means no change."""
    return 1 if unit == "ratio" else 0


def _draw_lines(axes: Axes, chart: Lines) -> float:
    drawn, series = [], [np.array(line.values, float) for line in chart.lines]
    top = max((x for line in chart.lines for x in line.values if x), default=0)
    for at, (line, values) in enumerate(zip(chart.lines, series, strict=True)):
        # A line is wider than each later line that lies on it, so that its edges still show.
        above = sum(np.any(abs(values - other) <= CLOSE * top) for other in series[at + 1 :])
        style, width, size = line.colour % len(COLOURS), 1.5 + 2.5 * above, 5 + 3 * above
        drawn += axes.plot(
            values, color=COLOURS[style], marker=MARKERS[style], lw=width, ms=size, clip_on=False
        )
    if chart.highlight:
        step, label = chart.highlight
        axes.axvspan(step - 0.2, step + 0.2, color=INK, alpha=0.15, lw=0, gid="highlight")
        side = "right" if 2 * step >= len(chart.steps) else "left"
        axes.text(step, 1.14, label, transform=axes.get_xaxis_transform(), ha=side)
    for step, name in chart.marks.items():
        axes.axvline(step - 0.5, color=INK, linewidth=0.8, linestyle="--")
        axes.text(step - 0.5, 1.01, name, transform=axes.get_xaxis_transform(), ha="center")
    shown = range(0, len(chart.steps), -(-len(chart.steps) // MOST_TICKS))
    axes.set_xticks(shown, [chart.steps[index] for index in shown])
    axes.set_xlabel(chart.axis)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=chart.unit in ("bytes", "count")))
    axes.yaxis.set_major_formatter(TICKS[chart.unit])
    labels = [_wrapped(line.label) for line in chart.lines]
    columns = 2 if _are_short(labels) else 1
    axes.figure.legend(
        drawn, labels, loc="outside lower center", ncols=columns, frameon=False, markerscale=0.7
    )
    return 2.1 + 0.22 * sum(map(_lines, labels)) / columns


def _draw_scatter(axes: Axes, chart: Scatter) -> float:
    sizes, times = [x.bytes for x in chart.points], [x.seconds for x in chart.points]
    axes.plot(sizes, times, "o", color=INK, alpha=0.35, markersize=3, mew=0, gid="candidates")
    for x in chart.points:
        if x.mark:
            style = MARK_STYLES[x.mark]
            axes.plot(x.bytes, x.seconds, MARKERS[style], color=COLOURS[style], ms=9, label=x.mark)
    for axis, values, ticks in (
        (axes.xaxis, sizes, TICKS["bytes"]),
        (axes.yaxis, times, TICKS["seconds"]),
    ):
        is_wide = min(values) > 0 and max(values) > WIDE_RANGE * min(values)
        if is_wide:  # otherwise the good layouts would crowd into one corner
            axes.set(**{f"{axis.axis_name}scale": "log"})
            axis.set_minor_locator(NullLocator())
        axis.set_major_locator(_round_numbers(values) if is_wide else MaxNLocator(3))
        axis.set_major_formatter(ticks)
    axes.margins(0.08)
    axes.figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return 3


def _round_numbers(values: list[float]) -> LogLocator:
    """Return ticks for a logarithmic axis, and few enough for a phone."""
    decades = np.log10(max(values) / min(values))
    return LogLocator(subs=(1, 2, 5) if decades < 1.3 else (1, 3) if decades < 2 else (1,))


def _wrapped(label: str) -> str:
    return "\n".join(chop_cells(" ".join(wording.visible(label).split()), LINE_WIDTH))


def _lines(label: str) -> int:
    return label.count("\n") + 1


def _are_short(labels: list[str]) -> bool:
    return all(cell_len(label) <= BESIDE_A_BAR for label in labels)
