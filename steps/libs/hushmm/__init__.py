"""Speech enhancement and recognition in noise with hidden Markov models."""
