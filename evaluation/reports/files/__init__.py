"""A study's report as files. Nothing here needs a database."""
