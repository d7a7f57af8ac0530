"""Games and targets: import and browsing."""
