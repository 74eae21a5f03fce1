"""Minds that are language models: prompts, the endpoint, recording and the budget."""
