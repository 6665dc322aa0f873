"""Guess a configuration from the headers and the values of a file or two."""
