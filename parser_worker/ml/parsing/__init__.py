"""What the discourse parsers and the segmenter share."""
