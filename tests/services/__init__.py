"""`onefold up` as a user meets it. The tests share one set of services, and follow one another."""
