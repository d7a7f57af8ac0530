"""The models, in a folder each. Plain Python."""
