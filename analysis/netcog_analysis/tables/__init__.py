"""The tables and the evidence note, and how they are written."""
