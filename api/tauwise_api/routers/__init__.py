"""One module per route, found automatically. `api.route` says what such a module holds."""
