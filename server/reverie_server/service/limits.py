"""The most that one request may ask for. Each is far above real use."""

from collections.abc import Sized

from reverie.errors import InvalidArgument

MAX_SIZE = 32
MAX_OBJECTS = 64
MAX_ASPECT = 4
MAX_BATCH = 10_000
MAX_STEERING_LABELS = 100_000
MAX_ALTERNATIVES = 20
MAX_TEMPERATURE = 10
MAX_PARAMETERS = 100
MAX_PAIRS_A_CHANGE = 20_000_000
MAX_EXPORT_EDGES = 30_000_000


def within(field: str, value: int, least: int, most: int = 2**31 - 1) -> int:
    if not least <= value <= most:
        raise InvalidArgument(f"{field} must be from {least} to {most:,}, not {value}.", field)
    return value


def counted(field: str, items: Sized, least: int, most: int) -> None:
    if not least <= len(items) <= most:
        raise InvalidArgument(f"{field} must hold {least} to {most:,} entries, not {len(items):,}.", field)
