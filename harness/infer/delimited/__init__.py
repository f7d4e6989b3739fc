"""Infers the dialect, the headers and the column types of delimited text."""
