"""Checks of the model language: distributions, named shapes and derived quantities."""
