"""Structured logs on standard error: JSON lines, or key=value pairs on a terminal."""

import sys

import structlog


def _render(logger: object, level: str, event: structlog.typing.EventDict) -> str | bytes:
    # Both escape control characters, so that nobody's text can forge a line or command the terminal.
    if sys.stderr.isatty():
        return structlog.processors.KeyValueRenderer(key_order=["timestamp", "level", "event"])(
            logger, level, event
        )
    return structlog.processors.JSONRenderer()(logger, level, event)


log = structlog.wrap_logger(
    structlog.PrintLogger(sys.stderr),
    processors=[
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
        _render,
    ],
)
