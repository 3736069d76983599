"""Finds the modules of `api/routes`."""

import pkgutil
from importlib import import_module
from types import ModuleType

import tauwise_api.routers
from tauwise_api.route import Route


def route_modules() -> list[ModuleType]:
    found = pkgutil.iter_modules(tauwise_api.routers.__path__, prefix="tauwise_api.routers.")
    return [import_module(module.name) for module in found]


def all_routes() -> list[Route]:
    return [route for module in route_modules() for route in getattr(module, "ROUTES", ())]
