"""The drawer with a session's slots, settings, tools and events."""
