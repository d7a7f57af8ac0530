"""Reading a table of ratings that was collected anywhere, in whatever layout it has."""
