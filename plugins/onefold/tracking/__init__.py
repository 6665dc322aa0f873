"""MLflow: each fitted model, with its parameters and a chart of its weights. It is shown no record."""

from onefold.tracking.registry import register, tracking_uri

__all__ = ["register", "tracking_uri"]
