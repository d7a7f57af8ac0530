"""Running the models on a project's games, studies and graphs."""
