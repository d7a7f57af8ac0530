"""Django's SQLite backend, made to serve its writers in turn."""
