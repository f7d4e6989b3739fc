"""A report as one self-contained HTML file."""

import math
from urllib.parse import quote

import jinja2
from markupsafe import Markup
from rich.cells import cell_len

from harness.report import charts
from harness.report.document import Report, ScriptFile, Table
from harness.report.wording import CODE, anchor, link, visible

# In rem: a wide font's character, the gap between columns, and the least width for a sentence.
CHARACTER, GAP, SENTENCE = 0.6, 1.1, 12
WIDTH_STEP, WIDER_THAN_THE_PAGE = 5, 65


def render(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("harness.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "svg": lambda chart: Markup(charts.svg(chart)),
        "description": charts.description,
        "prose": _prose,
        "anchor": anchor,
        "width": _width,
        "link": link,
        "address": _address,
    }
    widths = sorted({_width(each) for each in report.blocks if isinstance(each, Table)})
    page = environment.get_template("page.html").render(report=report, widths=widths)
    return visible(page) + "\n"


def _width(table: Table) -> int:
    """Return the width in which no word must break. In less, the table's rows become cards."""
    width = 0.0
    for at, name in enumerate(table.header):
        words = " ".join([name, *(row[at] for row in table.rows if at < len(row))]).split()
        longest = CHARACTER * max(map(cell_len, words), default=0)
        width += max(longest, SENTENCE * (name in table.sentences)) + GAP
    return min(WIDTH_STEP * math.ceil(width / WIDTH_STEP), WIDER_THAN_THE_PAGE)


def _prose(text: str) -> Markup:
    parts = enumerate(CODE.split(text))
    return Markup().join(Markup("<code>{}</code>").format(x) if at % 2 else x for at, x in parts)


def _address(script: ScriptFile) -> str:
    """Return the script as a data URL, since the page may be sent on without its folder."""
    return f"data:application/sql;charset=utf-8,{quote(script.text, errors='replace')}"
