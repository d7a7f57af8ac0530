"""The segmenter, which cuts a game into discourse units."""
