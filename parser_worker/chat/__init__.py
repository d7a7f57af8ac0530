"""The generator that asks an OpenAI-compatible chat endpoint. Plain Python."""
