"""The stages of a run. Each is a function of the run, and hands on nothing but tables."""
