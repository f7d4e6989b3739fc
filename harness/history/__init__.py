"""The queries in a server's history."""
