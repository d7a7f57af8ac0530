"""Everything that predicts."""
