"""Downloading stored graphs, one or a set, in every format."""
