"""The routes, a router for each section of the reference."""
