"""The plan builder: a plan from clicks on an inert copy of a page."""
