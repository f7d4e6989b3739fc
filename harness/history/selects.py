"""Extracting the SELECT from a logged statement, so that nothing taken from a log can write."""

import re
from collections import Counter

import sqlglot
from sqlglot import Token, TokenType

CAN_HOLD_A_QUERY = re.compile(
    r"(?is)(\s|--[^\n]*\n|/\*.*?\*/|\()*+(SELECT|WITH|FROM|INSERT|CREATE)\b"
)
RUNS_CODE = re.compile(r"(?i)\b(transform|reflect2?|java_method) \(|\b(map|reduce) [^(].* using\b")
LITERALS = (TokenType.STRING, TokenType.NUMBER)
UNREADABLE = "could not be read as HiveQL"


def extract(text: str, passed_over: Counter[str]) -> tuple[str, str] | None:
    """Return the query and its text without literals, or count the reason for skipping it."""
    if not CAN_HOLD_A_QUERY.match(text):
        is_set = re.match(r"(?i)\s*SET\b", text)
        passed_over["are SET, which is not applied" if is_set else "hold no query"] += 1
        return None
    try:
        tokens = _without_write(sqlglot.tokenize(text, "hive"))
    except sqlglot.TokenError:
        passed_over[UNREADABLE] += 1
        return None
    kept = [token for run in tokens for token in run]
    if RUNS_CODE.search(" ".join(x.text for x in kept if x.token_type != TokenType.STRING)):
        passed_over["run a script or a Java method, which may write"] += 1
        return None
    if not kept or any(each.text.upper() == "INPUT__FILE__NAME" for each in kept):
        passed_over["hold no query, or several"] += 1  # this also skips the harness's own scans
        return None
    shape = " ".join("?" if x.token_type in LITERALS else x.text.lower() for x in kept)
    shape = re.sub(r"(- )?\?( , (- )?\?)*", "?", shape)
    return " ".join(text[run[0].start : run[-1].end + 1] for run in tokens if run), shape


def _without_write(tokens: list[Token]) -> list[list[Token]]:
    """Return the stretches of tokens that remain without INSERT … or CREATE TABLE … AS."""
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens = tokens[:-1]
    depth, outermost = 0, []
    for at, token in enumerate(tokens):
        depth -= token.token_type == TokenType.R_PAREN
        outermost += [] if depth else [(at, token.token_type)]
        depth += token.token_type == TokenType.L_PAREN
    writes = [at for at, kind in outermost if kind in (TokenType.INSERT, TokenType.CREATE)]
    if not writes:
        return [tokens]
    starts = (TokenType.SELECT, TokenType.WITH, TokenType.L_PAREN)
    if tokens[writes[0]].token_type == TokenType.CREATE:
        is_table = any(each.token_type == TokenType.TABLE for each in tokens[:5])
        after = (at + 1 for at, kind in outermost if kind == TokenType.ALIAS and is_table)
        found = [at for at in after if tokens[at:] and tokens[at].token_type in starts]
    else:
        found = [at for at, kind in outermost if at > writes[0] and kind == TokenType.SELECT]
    return [tokens[: writes[0]], tokens[found[0] :]] if found and len(writes) == 1 else []
