"""From typed text to labels and descriptions. docs/methods/words.md gives the method."""
