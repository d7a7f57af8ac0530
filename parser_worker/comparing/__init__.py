"""Scoring parsers beside each other: shipped, retrained and uploaded."""
