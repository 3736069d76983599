"""What the caller gave, checked and settled once."""
