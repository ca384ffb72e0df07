"""Lexicons, language models, and the graphs that are built from them."""
