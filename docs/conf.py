"""Sphinx settings. The build needs no network."""

from importlib.metadata import version as installed_version

from pydantic.fields import FieldInfo

project = "spikefront"
author = "The spikefront developers"
copyright = author
release = version = installed_version(project)

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["_build"]
html_theme = "furo"

myst_heading_anchors = 3
default_role = "literal"
autodoc_member_order = "bysource"
# The types of settings hold their whole declarations.
autodoc_typehints = "none"
napoleon_google_docstring = False
napoleon_use_ivar = True
autodoc_default_options = {"exclude-members": "model_config, model_post_init"}

# Sphinx would print a setting's whole declaration as its type, and read its words as references.
FieldInfo.__repr__ = lambda _: "..."
