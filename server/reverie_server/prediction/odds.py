"""Between probabilities and log odds. Importing scipy's would add a tenth of a second to every start."""

import numpy as np

from reverie_server.pairs.rows import Floats

MOST_LOG_ODDS = 30  # either way, so that no probability rounds to 0 or 1


def logit(p: Floats) -> Floats:
    return np.log(p / (1 - p))


def expit(log_odds: Floats) -> Floats:
    p: Floats = 1 / (1 + np.exp(-log_odds.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)))
    return p
