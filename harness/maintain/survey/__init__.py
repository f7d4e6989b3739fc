"""Finding the tables of a warehouse that hurt, from metadata and listings alone."""
