"""The user's configuration: read, validated, and laid out as columns."""

from onefold.config.reading import read_config
from onefold.config.schema import Config, Source

__all__ = ["Config", "Source", "read_config"]
