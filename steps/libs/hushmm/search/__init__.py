"""From frame scores and a graph to words, or to an alignment."""
