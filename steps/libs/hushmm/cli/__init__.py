"""The hushmm command, and the command line of the step scripts."""
