"""Samples a table of the cluster. No value of its rows leaves the cluster."""
