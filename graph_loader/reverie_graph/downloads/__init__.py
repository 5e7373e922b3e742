"""Public corpora, and the folder in which downloads are kept."""
