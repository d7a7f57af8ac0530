"""Running a parser on one game, and again on a graph that someone is correcting."""
