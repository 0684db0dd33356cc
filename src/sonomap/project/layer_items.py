"""A project's items as the activations of one layer."""

from dataclasses import replace
from functools import partial

import numpy as np

from sonomap.dataset import Column, create_text_column
from sonomap.errors import Operation, UsageError
from sonomap.hashing import search_hashes
from sonomap.map_config import MapConfig
from sonomap.project.items import ItemCollection
from sonomap.scaling import ScalingPlan
from sonomap.storage.connection import Connection
lazy from sonomap.network.split import SPLIT_NAMES
lazy from sonomap.network.stack import Weights, run_forward
lazy from sonomap.storage.networks import load_network

INPUT_LAYER = "input"
HIDDEN_LAYER_PREFIX = "layer"


def load_layer_items(
    connection: Connection, items: ItemCollection, config: MapConfig
) -> ItemCollection:
    """Return ``items`` as the layer of ``config`` represents them, if it has a layer."""
    return compute_layer_items(items, config, load_network(connection)) if config.layer else items


def compute_layer_items(
    items: ItemCollection, config: MapConfig, network: Weights
) -> ItemCollection:
    """Run all ``items``, including any that were added since training, up to ``config.layer``."""
    layer = str(config.layer)
    dataset = items.dataset
    metadata = dict(dataset.metadata)
    if config.network:
        if len(network["centre"]) != len(dataset.columns):
            raise UsageError(
                t"The columns have changed since the network was trained: run "
                t"{Operation('layers')} again."
            )
        depth = 0 if layer == INPUT_LAYER else int(layer.removeprefix(HIDDEN_LAYER_PREFIX))
        transform = partial(run_forward, network, depth=depth)
        metadata["part"] = _get_split_column(items, network)
    else:  # the features are a model's activations, with one group for each layer
        groups = dataset.plan.groups
        is_in_layer = np.repeat(
            [group.name == layer for group in groups], [group.size for group in groups]
        )
        transform = partial(np.compress, is_in_layer, axis=1)
    matrix = transform(dataset.matrix)
    layer_dataset = replace(
        dataset,
        matrix=matrix,
        columns=[f"{layer}_{index}" for index in range(matrix.shape[1])],
        plan=ScalingPlan(dataset.plan.standardize and not config.network),
        metadata=metadata,
    )
    return replace(items, dataset=layer_dataset, base=items, transform=transform)


def _get_split_column(items: ItemCollection, network: Weights) -> Column:
    """Return whether each item was in the training, validation or test set."""
    order = np.argsort(network["keys"])
    entries = search_hashes(network["keys"][order], items.keys)
    # An entry of -1 selects the last code, and that code the last name.
    codes = np.append(network["parts"][order], -1)[entries]
    return create_text_column([*SPLIT_NAMES, "added later"])[codes]
