"""The `grounded` generator. The world decides what may be said, and a network what fits."""
