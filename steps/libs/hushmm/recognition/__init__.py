"""The one recogniser, which joins features, an acoustic model, compensation and search."""
