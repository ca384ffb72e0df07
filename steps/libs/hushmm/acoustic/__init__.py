"""The acoustic model: its tree, Gaussians and network, and their training."""
