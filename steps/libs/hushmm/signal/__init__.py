"""Spectra, features and mixing. Audio is float32 with full scale at 1."""
