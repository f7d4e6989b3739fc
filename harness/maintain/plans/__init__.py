"""Plans the changes of a whole warehouse, applies them, and reviews what they gave."""
