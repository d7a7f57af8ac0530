"""The job table, tasks, queueing and progress."""
