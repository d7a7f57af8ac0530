"""A study's chat systems: setting them up, asking them, and what came of it."""
