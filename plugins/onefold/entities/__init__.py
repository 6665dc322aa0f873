"""From the pairs of a deduplication to entities."""

ENTITY_TABLES = ("entities", "golden_records", "entity_history", "entity_ids")
