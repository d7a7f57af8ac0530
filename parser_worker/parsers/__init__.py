"""Discourse parsers. Plain Python, with no PyTorch."""
