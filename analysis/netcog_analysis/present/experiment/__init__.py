"""An experiment's report and figures."""
