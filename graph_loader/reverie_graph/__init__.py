"""Corpora in, label graphs out: readers, pair counting and the Neo4j store."""
