"""Handing sample weights and groups to what an estimator wraps, as metadata routing asks."""

from typing import Any

from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object


def adopt_requests(request: Any, consumers: list[tuple[Any, str]]) -> None:
    """Fill in what a method's `request` leaves unset, as each (consumer, method) has it."""
    for name in [name for name, alias in request.requests.items() if alias is None]:
        wishes = {_wish(consumer, method, name) for consumer, method in consumers} - {None}
        request.add_request(param=name, alias=max(wishes, default=None))


def declines_weights(consumer: Any, method: str) -> bool:
    """Whether routing is on, and an estimator or a scorer has asked not to be given weights."""
    is_on = get_config()["enable_metadata_routing"]
    return is_on and _wish(consumer, method, "sample_weight") is False


def _wish(consumer: Any, method: str, name: str) -> Any:
    """Return True if a method asks for `name`, False if it declines, and otherwise None."""
    routing = get_routing_for_object(consumer)
    if routing.consumes(method, [name]):
        return True
    declines = hasattr(routing, method) and getattr(routing, method).requests.get(name) is False
    return False if declines else None


def weight_argument(estimator: Any, weights: Any) -> dict[str, Any]:
    """Return the keyword, if any, for `fit`'s weights. A pipeline's go to its last step."""
    if weights is None or declines_weights(estimator, "fit"):
        return {}
    prefix = ""
    while isinstance(estimator, Pipeline) and not get_config()["enable_metadata_routing"]:
        step, estimator = estimator.steps[-1]
        prefix += f"{step}__"
    return {f"{prefix}sample_weight": weights}
