"""Discourse graphs: units, links, edits and checks. Plain Python."""
