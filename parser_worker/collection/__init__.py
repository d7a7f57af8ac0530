"""A project's models: their versions, what they learn from, and the Models page."""
