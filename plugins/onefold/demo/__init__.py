"""Sample files of invented people, with the truth about them."""
