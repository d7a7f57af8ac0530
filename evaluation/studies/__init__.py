"""Rubrics, scenarios, candidates and judgments."""
