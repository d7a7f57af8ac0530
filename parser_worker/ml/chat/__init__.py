"""The generator that asks an OpenAI-compatible chat endpoint."""
