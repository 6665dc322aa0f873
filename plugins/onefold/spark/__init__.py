"""The Spark engine: where the stock lies, and how the stages reach it. It needs the extra `spark`."""
