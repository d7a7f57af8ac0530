"""Adding scenarios, evaluators or a system to a study that has been opened."""
