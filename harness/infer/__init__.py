"""Drafts a workload for the user's own files or tables, for `harness init`."""
