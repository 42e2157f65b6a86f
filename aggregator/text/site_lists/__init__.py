"""Lists of sites as their keepers have them, for `members` and `seeds`."""
