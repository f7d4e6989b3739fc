"""Other forms of a condition, which pass the same rows and let an engine skip more."""
