"""The real settings in a throwaway home. With DATABASE_URL and REDIS_URL set, the tests use those servers."""

import atexit
import os
import shutil
import tempfile

os.environ["BLOCKTALK_HOME"] = tempfile.mkdtemp(prefix="blocktalk-test-")
os.environ.pop("BLOCKTALK_URL", None)
for _name in [name for name in os.environ if name.startswith("BLOCKTALK_CHAT_")]:  # no test may reach a real service
    del os.environ[_name]
# The first process of a run names the folder, and those that it starts inherit it.
os.environ.setdefault("BLOCKTALK_TEST_SHARED", os.environ["BLOCKTALK_HOME"])
atexit.register(shutil.rmtree, os.environ["BLOCKTALK_HOME"], ignore_errors=True)

from annotator.site.settings import *  # noqa: E402, F403
from annotator.site.settings import BROKER_FOLDER, DATABASES, HOME, STATIC_ROOT  # noqa: E402

BROKER_FOLDER.mkdir()
STATIC_ROOT.mkdir(parents=True)
REQUESTS_PER_MINUTE = 10**6  # ids are used again from test to test
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}  # a file, so that threads really contend
