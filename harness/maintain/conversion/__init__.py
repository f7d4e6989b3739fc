"""Giving a table another format or other partitions, and undoing that."""
