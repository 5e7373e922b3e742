"""What makes the papers' solvers quick. Nothing here changes what they compute."""
