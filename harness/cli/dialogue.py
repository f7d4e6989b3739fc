"""How the commands that change tables show their plan, ask, and report the outcome."""

import sys
from collections.abc import Iterable
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass
from typing import TYPE_CHECKING

import typer

from harness.cli import options
from harness.errors import CheckFailedError, InputError
from harness.report import terminal
from harness.report.document import Block, Paragraph
from harness.report.wording import some

if TYPE_CHECKING:
    from harness.results.outcomes import Outcomes, TableOutcome


@dataclass(frozen=True)
class Dialogue:
    is_dry_run: bool
    yes: bool
    as_json: bool
    wait: float | None

    def show(self, blocks: Iterable[Block]) -> None:
        """With --json, standard output holds only the JSON."""
        with redirect_stdout(sys.stderr) if self.as_json else nullcontext():
            terminal.show(blocks)

    def confirm(self, plan: Iterable[Block]) -> None:
        self.show(plan)
        if self.yes or self.is_dry_run:
            return
        if not sys.stdin.isatty():
            raise InputError(
                "Nothing was changed, because there is no terminal to ask on. Add --yes."
            )
        typer.confirm("Continue?", abort=True, err=True)

    def end(self, tables: list["TableOutcome"]) -> None:
        """End a command whose outcomes have been shown in words."""
        from harness.results.outcomes import Outcomes

        if self.is_dry_run:
            self.show([Paragraph("This was a dry run, so nothing was changed.")])
        self._end(Outcomes(is_dry_run=self.is_dry_run, tables=tables))

    def end_with_table(self, found: "Outcomes") -> None:
        from harness.report import maintenance

        self.show(maintenance.outcomes(found))
        self._end(found)

    def _end(self, found: "Outcomes") -> None:
        if self.as_json:
            print(found.model_dump_json(indent=1))
        if left := [each.name for each in found.incomplete]:
            verb = "would not be" if self.is_dry_run else "were not" if left[1:] else "was not"
            raise CheckFailedError(f"{some(left)} {verb} fully changed, for the reasons above.")


def dialogue_options(
    dry_run: bool = options.DRY_RUN,
    yes: bool = options.YES,
    as_json: bool = options.flag("--json", "Print the outcome of each table as JSON."),
    wait: float | None = options.WAIT,
) -> Dialogue:
    return Dialogue(dry_run, yes, as_json, wait)
