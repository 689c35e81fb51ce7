"""The forest as a list."""
