"""Settings, the database, backups, and what all commands, pages and API routes share."""
