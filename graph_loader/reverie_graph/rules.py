"""The labels that a load merges and drops. Its graph applies the same rules to what it observes."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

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
    def from_json(text: str) -> "LabelRules":
        """Read what `to_json` wrote, or the `options` of a load, which have the same keys."""
        stored = json.loads(text or "{}")
        return LabelRules.of(stored.get("merge_labels", {}), stored.get("drop_labels", ()))

    def to_json(self) -> str:
        return json.dumps(
            {"merge_labels": dict(self.merged), "drop_labels": sorted(self.dropped)}, sort_keys=True
        )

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
