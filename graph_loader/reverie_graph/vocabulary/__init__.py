"""A model-labelled table of everyday things and places: their names, kinds, sizes and drawings."""

from reverie_graph.vocabulary.lookup import entry_for, exterior, kinds, senses, singulars
from reverie_graph.vocabulary.table import Entry, entries

__all__ = ["Entry", "entries", "entry_for", "exterior", "kinds", "senses", "singulars"]
