"""The automatic scores of what a Builder builds or asks."""
