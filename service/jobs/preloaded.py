"""Imported by the local pool's fork server, whose only hook is an import."""

from service.jobs.perform import preload

preload()
