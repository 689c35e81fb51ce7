"""Agent nodes in the window: starting, watching, steering and reviewing them."""
