"""The graphs that a server holds: their catalogue, their labels and their cached rows."""
