"""The flow of a benchmark: read the sources, build the layouts and measure them."""
