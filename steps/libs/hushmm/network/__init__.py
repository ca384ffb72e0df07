"""One small feed-forward network and its trainer, for every use."""
