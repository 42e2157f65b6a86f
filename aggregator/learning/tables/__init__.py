"""Tables of data, and the tracks that read them."""
