"""The demo corpus: images generated from a model-labelled description of everyday places."""

from reverie_graph.demo.habits import Habits, habits

__all__ = ["Habits", "habits"]
