"""Listing, moving and deleting the files of a table."""
