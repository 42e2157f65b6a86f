"""The builder's edits of a draft. Each touches only its own keys."""
