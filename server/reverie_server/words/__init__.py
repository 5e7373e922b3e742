"""From typed text to labels. `lexicon.Lexicon` is the way in, and docs/words.md gives the method."""
