"""A campaign's guidelines: their versions, examples and pictures."""
