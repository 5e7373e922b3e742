"""The labels that a load merges and drops. Its graph applies the same rules to what it observes."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from reverie_graph.errors import CorpusError
from reverie_graph.labels import normalise


@dataclass(frozen=True)
class LabelRules:
    merged: Mapping[str, str] = field(default_factory=dict)  # from each synonym to the end of its chain
    dropped: frozenset[str] = frozenset()

    @classmethod
    def of(cls, merge_labels: Mapping[str, str], drop_labels: Iterable[str]) -> Self:
        merged = _followed({normalise(synonym): normalise(label) for synonym, label in merge_labels.items()})
        return cls(merged, frozenset(map(normalise, drop_labels)))

    @staticmethod
    @lru_cache(64)
    def from_json(options: str) -> "LabelRules":
        """Return the rules among a load's options, where every format has kept them."""
        stored = json.loads(options or "{}")
        return LabelRules.of(stored.get("merge_labels", {}), stored.get("drop_labels", ()))

    def to_json(self, options: Mapping[str, Any]) -> str:
        """Return a load's options, with these rules in place of any that they have."""
        rules = {"merge_labels": dict(self.merged), "drop_labels": sorted(self.dropped)}
        stored = {name: value for name, value in {**options, **rules}.items() if value or name not in rules}
        return json.dumps(stored, sort_keys=True, default=str)

    def kept_as(self, label: str) -> str:
        """Return what a normalised label becomes, or "" if it is dropped."""
        merged = self.merged.get(label, label)
        return "" if label in self.dropped or merged in self.dropped else merged


def _followed(synonyms: dict[str, str]) -> dict[str, str]:
    """Send each synonym to the end of its chain."""
    synonyms = {synonym: label for synonym, label in synonyms.items() if synonym != label}
    for synonym, label in synonyms.items():
        seen = {synonym}
        while label in synonyms:
            if label in seen:
                raise CorpusError(f"The labels to merge go round in a circle, through {label!r}.")
            seen.add(label)
            label = synonyms[label]
        synonyms[synonym] = label
    return synonyms
