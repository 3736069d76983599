"""Numbers in, typed results out. Nothing here knows of HTTP, Redis or files."""
