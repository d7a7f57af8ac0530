"""Releases: named versions of the approved graphs, which never change."""
