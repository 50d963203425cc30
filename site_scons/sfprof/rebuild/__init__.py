"""Builds a program again with other flags, by replaying the commands of its own build."""
