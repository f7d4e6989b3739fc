"""Runs the Java code that merges and reads files, on the cluster or on this machine."""
