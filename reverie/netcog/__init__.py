"""Network-cognition experiments on a town of generative agents."""
