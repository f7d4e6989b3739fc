"""Moving partitions between HDFS and an object store."""
