"""Elements, the rows that they form, and selectors for both."""
