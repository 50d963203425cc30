"""Builds with call counts: the flags, and the second builds that receive them."""
