"""Campaigns: dealing dialogues to annotators, and reviewing what they submit."""
