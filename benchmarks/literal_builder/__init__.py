"""A simulated Builder who does exactly what the words say, or refuses. It imports nothing else from Blocktalk."""
