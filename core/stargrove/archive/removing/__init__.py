"""Deleting rows, inside the transaction of an erasure, a sync or an undone import."""
