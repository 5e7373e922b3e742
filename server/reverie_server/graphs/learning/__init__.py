"""Applying observations and forgettings to a graph that is being served."""
