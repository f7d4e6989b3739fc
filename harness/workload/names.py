"""Making names that Hive accepts without quotes."""

import re
import unicodedata
from collections.abc import Callable

LONGEST = 50  # leaves room for a numeric suffix
_WORDS = """
all alter and any array as authorization between bigint binary boolean both by cache case cast char
column commit compactionid conf connector constraint create cross cube current current_date
current_timestamp cursor database date ddl decimal delete describe distinct double drop
else end except exchange exists extended external extract false fetch float floor following for
force foreign from full function grant group grouping having if import in inner insert int integer
intersect interval into is join lateral leading left less like local macro map minus more none not
null numeric of on only or order out outer over partialscan partition percent pkfk_join preceding
precision prepare preserve primary procedure qualify range reads real reduce references regexp
revoke right rlike rollback rollup row rows select set smallint some start sync table tablesample
then time timestamp to trailing transform trigger true truncate unbounded union unique uniquejoin
update user using utc_timestamp values varchar views when where window with
"""
RESERVED = frozenset(_WORDS.split())


def slug(text: str) -> str:
    """Join the text's Latin letters and digits with underscores. The result may be empty."""
    return "_".join(re.findall("[a-z0-9]+", words(text)))[:LONGEST].rstrip("_")


def words(text: str) -> str:
    """Remove letter case, accents and punctuation. Unlike `slug`, keep every script."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare).casefold()))


def hive_name(text: str, fallback: str, prefix: str) -> str:
    name = slug(text) or fallback
    if name[0].isdigit():
        return f"{prefix}_{name}"[:LONGEST]
    return f"{name}_" if name in RESERVED else name


def unique(name: str, is_taken: Callable[[str], bool]) -> str:
    candidate, number = name, 1
    while is_taken(candidate):
        number += 1
        candidate = f"{name.rstrip('_')}_{number}"
    return candidate
