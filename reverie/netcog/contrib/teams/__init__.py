"""Crystallizers, propagators and diffusers at work. See docs/reference/teams.md."""
