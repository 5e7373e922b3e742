"""The flags that `up` and `serve` share."""

import argparse
from collections.abc import Callable


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return parse


def add_server_options(parser: argparse.ArgumentParser, web_port: int | None) -> None:
    port = whole_number(0, 65535)
    parser.add_argument("--port", type=port, default=50051, help="gRPC (default %(default)s; 0 for any)")
    parser.add_argument(
        "--web-port", type=port, default=web_port, help="the explorer and /metrics (default %(default)s)"
    )
    parser.add_argument(
        "--cache-mb",
        type=whole_number(0, 2**20),
        default=256,
        help="the memory budget for graph rows (default %(default)s)",
    )
    parser.add_argument("--no-warm", action="store_true", help="read rows only when a call needs them")
    parser.add_argument(
        "--max-calls",
        type=whole_number(2, 10_000),
        default=128,
        help="calls at work or waiting, beyond which they are refused (default %(default)s)",
    )
