"""The one client of OpenAI-compatible chat endpoints, and the models that use it."""
