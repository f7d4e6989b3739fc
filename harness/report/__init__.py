"""Reports of results, for people and for programs. Nothing here needs a cluster."""
