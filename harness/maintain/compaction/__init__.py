"""Compaction, which merges the small files of a table, and its undo."""
