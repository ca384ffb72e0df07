"""What run.sh needs: the plan of an experiment, and its tables."""
