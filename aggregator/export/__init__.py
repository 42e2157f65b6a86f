"""The files in the output folder. Each is a view of the store and can be written again."""
