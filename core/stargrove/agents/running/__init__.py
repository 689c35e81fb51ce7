"""The detached runner, and the loop that it runs for each node."""
