"""Reading a directive in English or Chinese by rules, with no model."""
