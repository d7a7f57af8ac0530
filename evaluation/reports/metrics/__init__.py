"""Automatic metrics of utterances and of a Builder's acts, for a study or a file of outputs."""
