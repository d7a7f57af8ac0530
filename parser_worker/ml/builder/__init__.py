"""A small network that plays the Builder: it scores each move that could be made next."""
