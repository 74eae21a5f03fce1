"""A town's tiles, their addresses, and routes over them."""
