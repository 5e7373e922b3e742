"""What a scene leads one to expect. docs/expecting.md gives the methods and their fitting."""
