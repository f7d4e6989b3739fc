"""Changing a table in place: compaction, conversion and tiering, each safe against a kill."""
