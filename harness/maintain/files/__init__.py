"""Lists, moves and deletes the files of a table."""
