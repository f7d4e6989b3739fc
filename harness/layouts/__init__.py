"""Builds a layout's tables, checks them, publishes them behind views, and reuses them."""
