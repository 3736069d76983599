"""The subcommands of `tauwise`."""
