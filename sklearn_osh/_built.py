"""Imported first, so that a checkout without its compiled modules says what to do."""

from importlib.util import find_spec

if find_spec("sklearn_osh._cython_runtime") is None:
    raise ImportError(
        "This copy of sklearn_osh has not been compiled. Run `pip install -e .` in its checkout; "
        "or, if it is installed already, start Python from another folder."
    )
