"""The one client of OpenAI-compatible chat endpoints, and the models that use it.

A model that chats makes a `client.Client`, and gives it messages. A `batch.Batch` asks for many
replies at once. Only `architect`, `builder` and `prompt` know about games.
"""
