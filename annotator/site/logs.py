"""Log lines, as JSON for programs and as text for a terminal. Neither holds a secret."""

import json
import logging
import os
import re
from datetime import UTC, datetime

from django.conf import settings

_SECRETS = re.compile(
    r"(/(?:join|crowd|reset)/)[\w/-]{8,}"  # the links that admit people
    r"|(\b(?:Bearer|password=) ?)\S+"
    r"|(://[^\s/:@]*:)\S+(?=@)"  # a password in an address
)
_CHAT_KEY = re.compile(r"BLOCKTALK_CHAT_(\w+_)?KEY")


def redact(text: str) -> str:
    chat_keys = (os.environ[name].strip() for name in os.environ if _CHAT_KEY.fullmatch(name))
    for key in (settings.SECRET_KEY, *sorted(chat_keys, key=len, reverse=True)):
        text = text.replace(key, "[secret]") if len(key) >= 8 else text
    return _SECRETS.sub(r"\1\2\3[secret]", text)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": redact(record.getMessage()),
        }
        for name in ("job", "status_code"):
            if value := getattr(record, name, None):
                line[name] = value
        if record.exc_info:
            line["exception"] = redact(self.formatException(record.exc_info))
        return json.dumps(line)
