"""fast=1: builds with what tune=1 chose. See docs/tune.md."""
