"""Reference answers, and comparing an engine's answers with them."""
