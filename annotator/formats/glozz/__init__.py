"""GLOZZ: a text (`.ac`), stand-off annotations of it (`.aa`) and the list of their types (`.aam`)."""
