"""Where models come from: a fit without labels, and training on people's verdicts."""
