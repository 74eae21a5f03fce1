"""Money in the town, kept in accounts. See docs/reference/economy.md."""
