"""From the pairs of a deduplication to entities."""
