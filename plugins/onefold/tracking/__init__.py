"""MLflow: the models, how they compare, and which is the champion. It is shown no record."""
