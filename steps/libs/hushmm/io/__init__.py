"""The only part of the library that touches files."""
