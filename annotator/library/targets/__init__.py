"""Listing a project's targets, and building new ones."""
