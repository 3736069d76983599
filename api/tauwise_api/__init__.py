"""The HTTP face: routes, request models and problem documents."""
