"""From the records that readers yield to a counted graph."""
