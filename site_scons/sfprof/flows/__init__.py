"""profile=1 for a project's Flows."""
