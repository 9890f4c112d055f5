"""Log lines that never hold a participant's link."""

import logging
import re

RUN_LINK = re.compile(r"(/s/[^/\s]+/)\S+")


class PrivateFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return RUN_LINK.sub(r"\1…", super().format(record))
