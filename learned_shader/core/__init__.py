"""What every kind of model shares: signatures, options, the optimizer, scores and checkpoints."""
