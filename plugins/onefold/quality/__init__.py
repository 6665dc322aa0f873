"""What is checked between stages, and Great Expectations, which judges and documents it."""
