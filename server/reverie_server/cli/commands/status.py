"""The commands that say what a service has."""

import os
from collections.abc import Sequence
from dataclasses import asdict

from reverie import GraphInfo, Parameter, ReverieError, SolverInfo, Status
from reverie_server.cli.connect import (
    add_service_flags,
    given_address,
    open_api,
    open_service_or_neo4j,
    service_address,
)
from reverie_server.cli.flags import Flags
from reverie_server.cli.output import emit, say, table
from reverie_server.home import home, running_up


def status(flags: Flags) -> int:
    """Exit with 1 when anything is wrong, so that this serves as a health check."""
    add_service_flags(flags)
    flags.set_defaults(timeout=5)
    args = flags.parse()
    addresses = {"service": service_address(args)}
    if not given_address(args):
        addresses["home"] = str(home())
        if up := running_up():
            addresses |= {"explorer": up.explorer_url, "neo4j": up.neo4j_uri, "browser": up.browser_url}
            addresses["password_file"] = up.password_file
    found: Status | None = None
    try:
        with open_api(args) as api:
            found = api.status()
        problems = list(found.problems)
    except ReverieError as error:
        problems = [str(error)]
    emit(addresses | (asdict(found) if found else {}) | {"healthy": not problems, "problems": problems})
    for name, address in addresses.items():
        say(f"{name.replace('_', ' ').capitalize():<14} {address or 'none'}")
    if found:
        say(f"{'Release':<14} {found.release}")
        used, budget = found.cache_bytes / 2**20, found.cache_budget_bytes / 2**20
        say(f"{'Cache':<14} {used:,.1f} of {budget:,.0f} MiB\n")
        _show_graphs(found.graphs)
    if "neo4j" in addresses and os.environ.get("NEO4J_URI", addresses["neo4j"]) != addresses["neo4j"]:
        say("\nNEO4J_URI is set, so `load`, `drop` and `cypher` use another Neo4j than this service.")
    say("\n" + ("\n".join(f"Problem: {problem}" for problem in problems) or "All is well."))
    return int(bool(problems))


def graphs(flags: Flags) -> None:
    add_service_flags(flags)
    with open_service_or_neo4j(flags.parse()) as api:
        found = api.graphs()
    emit(*found)
    _show_graphs(found)


def _show_graphs(graphs: Sequence[GraphInfo]) -> None:
    if not graphs:
        say("No graph is loaded. Load one with `reverie load PATH --graph NAME`.")
        return
    learning = any(graph.observed or graph.pending for graph in graphs)
    columns = ["images", "labels", "edges", *["observed", "pending"] * learning]
    columns += [*["window"] * any(graph.window for graph in graphs), "version", "source"]
    rows = [
        [g.name + " (default)" * g.is_default, *(getattr(g, column) for column in columns)] for g in graphs
    ]
    table(["graph", *columns], rows)


def solvers(flags: Flags) -> None:
    """List the service's solvers, or without a service those installed here."""
    add_service_flags(flags)
    if service_address(args := flags.parse()):
        with open_api(args) as api:
            found = api.solvers()
    else:
        from reverie_server.service.status import solvers as installed

        found = [SolverInfo.from_message(solver) for solver in installed()[0]]
    for solver in found:
        emit(solver)
        say(f"{solver.name}{' (default)' * solver.is_default}: {solver.description}")
        for parameter in solver.parameters:
            say(f"    {parameter.name}={parameter.default}{_bounds(parameter)}  {parameter.help}")


def _bounds(parameter: Parameter) -> str:
    low, high = ("…" if bound is None else f"{bound:g}" for bound in (parameter.minimum, parameter.maximum))
    return "" if low == high == "…" else f" ({low} to {high})"
