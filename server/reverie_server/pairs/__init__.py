"""Pair statistics, and the measures of a scene that rest on them."""
