"""Graphs in Neo4j: the schema and all Cypher. Importing this package does not import the driver."""
