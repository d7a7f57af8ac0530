"""The Django storage that keeps files in the database, so that hosts share no disk."""
