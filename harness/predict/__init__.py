"""Reasons about layouts before they are built, and chooses the candidates worth building."""
