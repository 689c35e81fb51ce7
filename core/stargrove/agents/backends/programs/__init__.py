"""The coding agents that are programs of their own, each run headless for one step."""
