"""The questions that people are asked, and the checking of their answers."""
