"""Running a new plan, to say what looks wrong with it."""
