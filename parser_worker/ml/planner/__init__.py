"""The `planner` generator: an Architect who always gives a true instruction."""
