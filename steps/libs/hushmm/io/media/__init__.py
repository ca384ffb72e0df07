"""Reading and writing recordings of any length and format, block by block."""
