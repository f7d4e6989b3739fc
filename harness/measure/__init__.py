"""Times queries on layouts, and checks every answer."""
