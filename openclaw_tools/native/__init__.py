"""Hosted search: when a model gets it, and what it cited."""
