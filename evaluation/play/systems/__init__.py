"""Systems that play: opposite a person, or with each other."""
