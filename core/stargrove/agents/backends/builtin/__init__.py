"""Our own tool loop, on any local or LiteLLM model."""
