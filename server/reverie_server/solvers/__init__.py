"""The solvers: pure numerics over a neighbourhood, with no I/O and no strings."""

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.solvers.base import Solver, Step, parameter

__all__ = ["Neighbourhood", "Solver", "Step", "parameter"]
