"""What a scene leads one to expect. docs/methods/prediction.md gives the methods."""
