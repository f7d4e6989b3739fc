"""Takes a part of a source, at a cost that hardly grows with the source."""
