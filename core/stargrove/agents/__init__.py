"""Agent nodes: sessions that work by themselves in a git worktree, under caps."""
