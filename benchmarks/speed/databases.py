"""Throwaway databases on a PostgreSQL server of this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    """`server` is the address of any database whose user may create others."""
    name = f"benchmark_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            address = urlsplit(server)
            yield f"{address.scheme}://{address.netloc}/{name}"
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
