"""Tiering, which moves partitions between HDFS and an object store."""
