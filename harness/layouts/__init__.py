"""Building a layout's tables aside, checking them, switching them in and reusing them."""
