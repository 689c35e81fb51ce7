"""Taking what was said out of its subject."""
