"""The benchmark of the product itself. See docs/reference/performance.md."""
