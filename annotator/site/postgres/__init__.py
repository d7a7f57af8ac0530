"""Django's PostgreSQL backend, made to work through a pooler such as PgBouncer."""
