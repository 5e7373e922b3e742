import argparse
import os
from dataclasses import asdict

from reverie import ReverieError, Status
from reverie_server.cli.commands.graphs import show_graphs
from reverie_server.cli.connect import add_service_options, given_address, open_api, service_address
from reverie_server.cli.output import emit, say
from reverie_server.home import home, running_up


def configure(parser: argparse.ArgumentParser) -> None:
    add_service_options(parser)
    parser.set_defaults(timeout=5)


def run(args: argparse.Namespace) -> int:
    """Exit with 1 when anything is wrong, so that this serves as a health check."""
    addresses = {"service": service_address(args)}
    if not given_address(args):
        addresses["home"] = str(home())
        if up := running_up():
            addresses |= {"explorer": up.explorer_url, "neo4j": up.neo4j_uri, "browser": up.browser_url}
            addresses["password_file"] = up.password_file
    status: Status | None = None
    try:
        with open_api(args) as api:
            status = api.status()
        problems = list(status.problems)
    except ReverieError as error:
        problems = [str(error)]
    if args.json:
        emit(addresses | (asdict(status) if status else {}) | {"healthy": not problems, "problems": problems})
        return int(bool(problems))
    for name, address in addresses.items():
        say(f"{name.replace('_', ' ').capitalize():<14} {address or 'none'}")
    if status:
        say(f"{'Release':<14} {status.release}")
        used, budget = status.cache_bytes / 2**20, status.cache_budget_bytes / 2**20
        say(f"{'Cache':<14} {used:,.1f} of {budget:,.0f} MiB\n")
        show_graphs(status.graphs)
    if "neo4j" in addresses and os.environ.get("NEO4J_URI", addresses["neo4j"]) != addresses["neo4j"]:
        say("\nNEO4J_URI is set, so `load`, `drop` and `cypher` use another Neo4j than this service.")
    say("\n" + ("\n".join(f"Problem: {problem}" for problem in problems) or "All is well."))
    return int(bool(problems))
