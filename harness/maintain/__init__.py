"""Table maintenance: compaction, conversion and tiering. Each survives being killed at any step."""
