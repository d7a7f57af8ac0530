"""Corpora, their games and targets, and the games' versions. It knows nothing of graphs."""
