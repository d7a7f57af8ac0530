"""Architect utterance generators. Plain Python."""
