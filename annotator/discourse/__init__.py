"""Stored graphs, their revisions, and campaigns."""
