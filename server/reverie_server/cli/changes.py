"""What the commands that change a served graph share."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from reverie import Client
from reverie.calls import Api
from reverie_server.cli.connect import add_graph_option, add_service_options, open_service_or_neo4j

if TYPE_CHECKING:
    from reverie_server.engine import Engine


def add_change_options(parser: argparse.ArgumentParser) -> None:
    add_graph_option(parser)
    add_service_options(parser)


@contextmanager
def changing(args: argparse.Namespace) -> Iterator[Api]:
    """Yield where to make a change. Unless one server took it, wait until they all serve it."""
    with open_service_or_neo4j(args, writable=True) as api:
        yield api
        if not isinstance(api, Client):  # no server may be there to consolidate what commands leave
            cast("Engine", api).service.consolidator.catch_up()
    if not isinstance(api, Client) or "," in api.address:
        from reverie_graph.source import CHANGE_SERVED_SECONDS

        time.sleep(CHANGE_SERVED_SECONDS)


def box_setting(text: str) -> tuple[str, tuple[float, ...]]:
    label, _, numbers = text.rpartition("=")
    try:
        xmin, ymin, xmax, ymax = map(float, numbers.replace(",", " ").split())
    except ValueError:
        label = ""
    if not label:
        raise argparse.ArgumentTypeError("write it as LABEL=XMIN,YMIN,XMAX,YMAX, such as bed=0.1,0.5,0.9,1")
    return label, (xmin, ymin, xmax, ymax)
