"""The summaries that are sent to the service."""
