"""Social feeds: a follow feed and a forum. docs/reference/feeds.md describes them."""
