"""The `step` of run.sh, and the job runners. Nothing here knows about speech."""
