"""What every call runs on: its deadline and turns, compiled loops, logs and metrics."""
