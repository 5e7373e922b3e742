"""Running a solver on a neighbourhood: its answer, its alternatives and the senses of its cues."""
