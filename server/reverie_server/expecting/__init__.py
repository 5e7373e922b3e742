"""What a scene leads one to expect: other labels, and how surprising its own are."""
