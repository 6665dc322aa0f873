"""Look for identities among the right source's records, and score or explain any pair, as a run would."""

from onefold.lookup.answers import flattened
from onefold.lookup.searcher import Searcher

__all__ = ["Searcher", "flattened"]
