"""The job table, queueing by task name, progress, and the catalogue of models."""
