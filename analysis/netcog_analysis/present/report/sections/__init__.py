"""The scores of a run's report, a module for each subject."""
