"""From audio to the features of each front end."""
