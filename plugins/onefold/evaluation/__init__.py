"""How good the published results are, by a truth file or by the audit sample."""
