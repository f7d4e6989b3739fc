"""Merging the small files of a table, and undoing that."""
