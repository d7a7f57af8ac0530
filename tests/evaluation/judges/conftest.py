from tests.parser_worker.ml.chat.chat_server import server  # noqa: F401
