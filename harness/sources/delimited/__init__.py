"""Reads CSV and other delimited text into checked rows and rejected rows."""
