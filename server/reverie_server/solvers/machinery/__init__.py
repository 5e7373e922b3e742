"""Quick forms of the parts of the papers' solvers. Each solver's own file says what a part computes."""
