"""What can be said of a layout before it is built, and which candidates are worth building."""
