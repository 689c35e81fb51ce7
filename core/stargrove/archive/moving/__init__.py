"""Moving trees to another subject, with all that hangs on them."""
