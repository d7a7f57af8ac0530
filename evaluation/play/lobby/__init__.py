"""What a player meets around a game: consent, waiting, questions and the ending."""
