"""The output of the commands that have no report."""
