"""A report as GitHub's Markdown."""

import html
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from harness.report import document
from harness.report.document import Block, Code, Heading, Note, Paragraph, Report, ScriptFile, Table
from harness.report.wording import CODE, anchor, link, visible

# An underscore inside a word means nothing to Markdown, and names are full of them.
MARKUP = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+]")


def render(report: Report) -> str:
    return "\n\n".join(filter(None, _parts(report))) + "\n"


def of_blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _parts(report: Report) -> Iterator[str]:
    decision = report.decision
    yield _block(Heading(report.title, 1))
    yield f"**{_prose(decision.headline)}**"
    yield "\n".join(f"- {_text(fact.label)}: {_prose(fact.text)}" for fact in decision.facts)
    yield _prose(decision.reservation)
    yield from (_block(Note(text)) for text in report.notes)
    yield " · ".join(f"[{_text(x.text)}](#{anchor(x.text)})" for x in report.sections)
    yield from map(_block, report.blocks)


def _block(block: Block) -> str:
    match block:
        case document.Gallery():
            return ""
        case Heading():
            return f"{'#' * block.level} {_text(block.text)}"
        case Paragraph():
            return _prose(block.text)
        case Note():
            return f"> **Note:** {_prose(block.text)}"
        case Table():
            rule = ["---:" if name in block.numeric else "---" for name in block.header]
            lines = [map(_text, block.header), rule, *(_cells(block, row) for row in block.rows)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        case ScriptFile():
            link = block.path and f"The script is also in [{block.name}]({quote(block.path)}).\n\n"
            return (link or "") + _block(Code(block.text.rstrip()))
        case Code():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
            code = f"{fence}\n{visible(block.text)}\n{fence}"
            if not block.folded_under:
                return code
            summary = html.escape(" ".join(visible(block.folded_under).split()))
            return f"<details><summary>{summary}</summary>\n\n{code}\n\n</details>"


def _cells(table: Table, row: list[str]) -> list[str]:
    cells = list(map(_text, row))
    if row and row[0] in table.links:
        cells[0] = f"[{cells[0]}]({link(table.links[row[0]])})"
    return cells


def _prose(text: str) -> str:
    parts = enumerate(CODE.split(text))
    return "".join(f"`{visible(x)}`" if at % 2 else _text(x) for at, x in parts)


def _text(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", visible(text).replace("\n", "\\n"))
