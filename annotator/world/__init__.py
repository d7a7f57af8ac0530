"""Blocks, replay, alignment and the Builder's perspective. Plain Python."""
