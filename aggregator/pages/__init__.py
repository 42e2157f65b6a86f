"""The templates, styles and translations that the server and the static site share."""
