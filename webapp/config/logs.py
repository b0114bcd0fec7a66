"""Log lines that never hold a message's text.

An error's own words may quote whatever it was handling, and so may a library's log. So only the
kind of error and its place are written, and of a library's line only its template and numbers.
"""

import json
import logging
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

_OURS = ("webapp.", "workers.")
# These speak of connections and disks, and are what an administrator most needs to read.
_SAFE_ERRORS = ("OperationalError", "InterfaceError", "ConnectionError", "TimeoutError")


def _event(record: logging.LogRecord) -> str:
    if record.name.startswith(_OURS):
        return record.getMessage()
    if record.name.startswith("django."):  # its paths hold the tokens of links
        return "A request failed"
    line = record.msg if isinstance(record.msg, str) else "An error"
    with suppress(TypeError, ValueError):
        line %= tuple(map(_harmless, record.args if isinstance(record.args, tuple) else ()))
    return line.partition("\n")[0]


def _harmless(value: object) -> object:
    if isinstance(value, BaseException):
        return _described(value)
    return value if isinstance(value, int | float) else "…"


def _described(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    return f"{name}: {str(error).partition(chr(10))[0]}" if name in _SAFE_ERRORS else name


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    fields = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "event": _event(record),
        **getattr(record, "facts", {}),
    }
    if error := record.exc_info and record.exc_info[1]:
        frames = traceback.extract_tb(error.__traceback__)
        fields["error"] = _described(error)
        fields["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return fields


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record), ensure_ascii=False)


class PlainLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        stack = fields.pop("stack", [])
        words = [fields.pop(name) for name in ("time", "level", "logger", "event")]
        line = " ".join([*words, *(f"{name}={value}" for name, value in fields.items())])
        return "\n  ".join([f"{line}\nTraceback:", *stack]) if stack else line
