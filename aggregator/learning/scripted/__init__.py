"""Pages that a script builds, and the JSON behind them."""
