"""From people's verdicts to a better model."""
