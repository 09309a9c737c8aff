"""`estimator=None` as a stand-in for a default whose parameters can be set all the same."""

from typing import Any

from sklearn.base import BaseEstimator


class DefaultEstimatorMixin:
    """For a meta-estimator whose `estimator=None` means `_default_estimator()`."""

    estimator: BaseEstimator | None

    def _default_estimator(self) -> BaseEstimator:
        raise NotImplementedError

    def _estimator(self) -> BaseEstimator:
        """Return the wrapped estimator, to be cloned before it is fitted."""
        return self._default_estimator() if self.estimator is None else self.estimator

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
