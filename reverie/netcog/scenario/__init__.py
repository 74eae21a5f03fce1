"""From policy documents and trend tables to a scenario that a town can be made of and told."""
