"""Who thinks: the questions that can be put to a mind, and the minds that answer them."""
