"""Model judges, set beside people. Their answers enter no figure that is called people's."""
