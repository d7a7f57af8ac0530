"""A game while it is played: its steps, who is there, and how partners hear of both."""
