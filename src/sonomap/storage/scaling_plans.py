"""The JSON form of a ``ScalingPlan``."""

from sonomap.scaling import FeatureGroup, ScalingPlan
from sonomap.storage.settings import JsonObject


def serialize_plan(plan: ScalingPlan) -> JsonObject:
    groups = [
        {"name": group.name, "size": group.size, "weight": group.weight, "floor": group.floor}
        for group in plan.groups
    ]
    return {"standardize": plan.standardize, "groups": groups, "layered": plan.is_layered}


def deserialize_plan(record: JsonObject) -> ScalingPlan:
    groups = [
        FeatureGroup(group["name"], group["size"], group["weight"], group["floor"])
        for group in record["groups"]
    ]
    return ScalingPlan(record["standardize"], groups, record["layered"])
