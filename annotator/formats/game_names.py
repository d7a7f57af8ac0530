"""The MDC names a game `B13-A30-C28-<time>`, and the MSDC calls it `C28-B13-A30`."""

import re

LOG_NAME = re.compile(r"(B\d+)-(A\d+)-(C\d+)-\d+")
MSDC_ID = re.compile(r"(C\d+)-B\d+-A\d+")


def dialogue_id_of(name: str) -> str:
    parts = LOG_NAME.fullmatch(name)
    return f"{parts[3]}-{parts[1]}-{parts[2]}" if parts else name
