"""Handing sample weights and groups to what an estimator wraps, as metadata routing asks."""

from typing import Any

from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import UNUSED, WARN, MetadataRouter, get_routing_for_object


def adopt_requests(request: Any, consumers: list[tuple[Any, str]]) -> None:
    """Fill in what a method's `request` leaves unset, as each (consumer, method) has it."""
    for name in [name for name, alias in request.requests.items() if alias is None]:
        wishes = {wish for consumer in consumers for wish in _wishes(*consumer, name)}
        if not wishes:
            request.add_request(param=name, alias=UNUSED)
        elif True in wishes or wishes == {False}:
            request.add_request(param=name, alias=True in wishes)


def declines_weights(consumer: Any, method: str) -> bool:
    """Whether routing is on, and an estimator or a scorer has asked not to be given weights.

    One that wants them under an alias is an error: it could not tell ours from others.
    """
    if not get_config()["enable_metadata_routing"]:
        return False
    wishes = _wishes(consumer, method, "sample_weight")
    if aliases := wishes - {True, False, None, WARN}:
        raise ValueError(
            f"{consumer!r} asks for its weights as {aliases.pop()!r}, but the estimator around it "
            "hands on only sample_weight. Set the alias on that outer estimator alone."
        )
    return wishes == {False}


def _wishes(consumer: Any, method: str, name: str) -> set[bool | str | None]:
    """Return the requests for `name` of all that a method reaches, as a pipeline's steps."""
    routing = get_routing_for_object(consumer)
    if isinstance(routing, MetadataRouter):
        return {
            wish
            for _, route in routing
            for caller, callee in route.mapping
            if caller == method
            for wish in _wishes(route.router, callee, name)
        }
    requests = getattr(routing, method).requests
    return {requests[name]} if name in requests else set()


def weight_argument(estimator: Any, weights: Any) -> dict[str, Any]:
    """Return the keyword, if any, for `fit`'s weights. A pipeline's go to its last step."""
    if weights is None or declines_weights(estimator, "fit"):
        return {}
    prefix = ""
    while isinstance(estimator, Pipeline) and not get_config()["enable_metadata_routing"]:
        step, estimator = estimator.steps[-1]
        prefix += f"{step}__"
    return {f"{prefix}sample_weight": weights}
