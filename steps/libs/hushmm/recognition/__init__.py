"""Lexicons, language models, decoding and scoring."""
