"""Temporary: a name that another file still imports."""

from types import SimpleNamespace

from .imports import _home_of


def folder_of_module(name: str) -> SimpleNamespace:
    return SimpleNamespace(path=str(_home_of(name)))
