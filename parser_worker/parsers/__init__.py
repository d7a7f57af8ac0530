"""Discourse parsers and the segmenter. Plain Python, and only `bertline` imports PyTorch."""
