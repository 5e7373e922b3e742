"""The one spelling of a label, for corpora and cues alike."""

import unicodedata

# Neo4j's index fails at about 8,000 bytes.
MAX_NAME_BYTES = 1000


def normalise(label: str) -> str:
    """Return the label in Unicode NFC, case-folded and trimmed, with inner white space collapsed."""
    if label.isascii():
        return " ".join(label.lower().split())
    # Folding can undo NFC, and equivalent spellings fold alike only once decomposed.
    folded = unicodedata.normalize("NFD", label).casefold()
    return " ".join(unicodedata.normalize("NFC", folded).split())
