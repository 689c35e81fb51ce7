"""Erasing for good: what goes, in what order, and getting its bytes off the disk."""
