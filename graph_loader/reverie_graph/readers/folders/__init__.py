"""Which files make a corpus, and the format of each."""
