"""Imported by the local pool's fork server, whose only hook is an import."""

from tauwise_service.jobs.perform import preload

preload()
