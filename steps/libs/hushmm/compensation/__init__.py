"""Turning models of clean speech into models of noisy speech."""
