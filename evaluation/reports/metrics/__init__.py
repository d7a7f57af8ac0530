"""Automatic metrics of Architect utterances, for a study or a file of outputs."""
