"""Readers of survey folders and of people's answers. They check their input and score nothing."""
