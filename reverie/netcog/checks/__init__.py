"""Commands that check a model or a run: doctor, estimates of cost, and replay."""
