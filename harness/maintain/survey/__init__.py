"""Finds the tables that need maintenance, from metadata and file listings alone."""
