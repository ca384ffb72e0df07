"""Estimating clean speech from noisy speech."""
