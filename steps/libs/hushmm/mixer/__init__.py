"""Random voices, rooms, channels and noises: the training examples of every network."""
