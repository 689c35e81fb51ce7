interface:
  display_name: Stargrove
  short_description: Hand a task to a bounded agent
policy:
  allow_implicit_invocation: false
