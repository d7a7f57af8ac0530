"""Importing and browsing a corpus: its games together with their graphs."""
