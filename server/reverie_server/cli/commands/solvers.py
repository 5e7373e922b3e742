import argparse

from reverie import Parameter, SolverInfo
from reverie_server.cli.connect import add_service_options, open_api, service_address
from reverie_server.cli.output import emit, say


def configure(parser: argparse.ArgumentParser) -> None:
    add_service_options(parser)


def run(args: argparse.Namespace) -> None:
    for solver in _solvers(args):
        if args.json:
            emit(solver)
            continue
        say(f"{solver.name}{' (default)' * solver.is_default}: {solver.description}")
        for parameter in solver.parameters:
            say(f"    {parameter.name}={parameter.default}{_bounds(parameter)}  {parameter.help}")


def _solvers(args: argparse.Namespace) -> list[SolverInfo]:
    """Return the service's solvers, or without a service those installed here."""
    if service_address(args):
        with open_api(args) as api:
            return api.solvers()
    from reverie_server.service.status import solvers

    return [SolverInfo.from_message(solver) for solver in solvers()[0]]


def _bounds(parameter: Parameter) -> str:
    low, high = ("…" if bound is None else f"{bound:g}" for bound in (parameter.minimum, parameter.maximum))
    return "" if low == high == "…" else f" ({low} to {high})"
