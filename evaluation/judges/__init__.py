"""Models and metrics that judge a study's items. None of their answers is ever a person's."""
