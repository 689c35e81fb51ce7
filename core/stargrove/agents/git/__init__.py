"""All git work, which the app does and no agent."""
