"""PostgreSQL keeps the plans of prepared reads, except where a pooler would lose them."""

from tests.server import Server, new_database
from tests.services import PgBouncer

READ_OFTEN = """
from django.db import connection
from annotator.accounts.backends import Backend
assert [Backend().get_user(0) for _ in range(8)] == [None] * 8
with connection.cursor() as cursor:
    cursor.execute("SELECT count(*) FROM pg_prepared_statements")
    print(*cursor.fetchone())
"""


def test_plans_are_kept_only_on_a_direct_connection(postgres, tmp_path):
    url = new_database(postgres.url)
    direct = Server(tmp_path, DATABASE_URL=url, REDIS_URL="")
    direct.run("migrate")
    assert direct.python(READ_OFTEN) == "1"
    with PgBouncer(postgres) as pooler:
        pooled = Server(tmp_path, DATABASE_URL=pooler.through(url), REDIS_URL="")
        assert pooled.python(READ_OFTEN) == "0"
