"""A seeded agent-based model. It needs no key, and shows nothing about language models."""
