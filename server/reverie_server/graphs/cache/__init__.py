"""The rows that a server keeps in memory, and how it reads the rest."""
