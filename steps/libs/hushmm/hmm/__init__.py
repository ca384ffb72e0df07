"""Gaussian mixtures, graphs, the two recursions and training."""
