"""What carries out one step: a coding agent's program, or our own tool loop."""
