"""tune=1: tries, aside, what could shorten a workflow. See docs/tune.md."""
