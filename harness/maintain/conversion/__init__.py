"""Conversion, which gives a table another format or other partitions, and its undo."""
