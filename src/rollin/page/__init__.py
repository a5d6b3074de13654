"""What the page in `web/` asks of Rollin, as plain data. `protocol` has the types."""
