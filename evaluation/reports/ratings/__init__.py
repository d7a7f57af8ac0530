"""Agreement in a table of ratings that someone uploads."""
