"""Sphinx's settings. The site builds without a network."""

import os

import sklearn_osh

project = "sklearn-osh"
release = sklearn_osh.__version__
extensions = [
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["measured"]
default_role = "literal"

html_theme = "pydata_sphinx_theme"
html_title = project
html_show_copyright = html_show_sourcelink = False
html_sidebars = {page: [] for page in ("quickstart", "coming_from_svc", "benchmarks")}

autodoc_typehints = "none"
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator"}
numpydoc_show_class_members = False

HAS_COIL = os.path.isdir(os.path.join(os.environ.get("SKLEARN_OSH_DATA", ""), "coil-100"))
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "gallery",
    "ignore_pattern": r"demo\.py",
    "filename_pattern": "/plot_" if HAS_COIL else "/plot_(?!coil)",
    "download_all_examples": False,
    "capture_repr": (),
}


def unlink(app, env, node, text):
    """Show as plain text the links that inherited docstrings make into scikit-learn's manual."""
    source = node.source or ""
    return text if "docstring of sklearn." in source or "<autosummary>" in source else None


def setup(app):
    app.connect("missing-reference", unlink)
