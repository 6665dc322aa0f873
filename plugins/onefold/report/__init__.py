"""The results on one page, of counts and charts alone."""
