"""Settings, URLs, the Celery app and the server. It names the other apps only in strings."""
