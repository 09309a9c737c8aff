"""What the estimators that wrap another have in common."""

from typing import Any

from sklearn.base import BaseEstimator

from .routing import adopt_requests


class WrapperMixin:
    """For a meta-estimator whose `estimator=None` means `_default_estimator()`."""

    estimator: BaseEstimator | None

    def _default_estimator(self) -> BaseEstimator:
        raise NotImplementedError

    def _estimator(self) -> BaseEstimator:
        """Return the wrapped estimator: the user's, which must be cloned, or a new default."""
        return self._default_estimator() if self.estimator is None else self.estimator

    def _consumers(self, method: str) -> list[tuple[Any, str]]:
        """Return each object that a method hands metadata to, and the method that takes it."""
        return [(self._estimator(), method)]

    def set_params(self, **params: Any) -> Any:
        """Set parameters; `estimator__name` reaches the default estimator too.

        Parameters
        ----------
        **params : dict
            Parameter names and their values.

        Returns
        -------
        self : object
            This estimator.
        """
        nested = any(name.startswith("estimator__") for name in params)
        if nested and params.get("estimator", self.estimator) is None:
            params["estimator"] = self._default_estimator()
        return super().set_params(**params)  # type: ignore[misc]

    def get_metadata_routing(self) -> Any:
        """Return the metadata requests. Where none is set here, the wrapped estimator's counts.

        Returns
        -------
        routing : MetadataRequest
            What `fit` and `score` ask for.
        """
        routing = super().get_metadata_routing()  # type: ignore[misc]
        for method in ("fit", "score"):
            adopt_requests(getattr(routing, method), self._consumers(method))
        return routing
