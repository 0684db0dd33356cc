"""Maps that are shown and never stored: of a library still being analyzed, and of a selection."""

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.embed.alignment import apply_alignment, fit_alignment
from sonomap.embed.embedding import fit_embedding
from sonomap.embed.initialization import initialize_with_pca
from sonomap.embed.method import MethodConfig
from sonomap.project.build.maps import align_to_reference
from sonomap.project.items import ItemCollection
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.sources import find_stored_source
from sonomap.scaling import Scaling
from sonomap.storage import settings
from sonomap.storage.maps import StoredMap
from sonomap.storage.store import Store


def create_draft(store: Store, previous_draft: MapSnapshot | None) -> MapSnapshot | None:
    """Map the items that are stored so far onto their first two principal components."""
    with store.begin_read() as connection:
        item_revision = settings.ITEM_REVISION.load(connection)
        if previous_draft and previous_draft.items.revision == item_revision:
            return previous_draft
        source = find_stored_source(connection)
        config = source.load_initial_config(connection) if source else None
        if config is None:
            return None
        items = ItemCollection.load(connection, config)
    dataset = items.dataset
    if not len(dataset):
        return None
    scaling = Scaling.fit(dataset.matrix, dataset.plan)
    positions = initialize_with_pca(scaling.apply(dataset.matrix), 2, np.random.default_rng(0))
    if previous_draft:
        previous_positions = previous_draft.stored_map.get_positions(items.keys)
        positions = apply_alignment(positions, align_to_reference(positions, previous_positions))
    stored_map = StoredMap.create(config, scaling, items.keys, positions, items.schema_hash)
    return MapSnapshot("", items, stored_map)


def embed_selection(snapshot: MapSnapshot, rows: NDArray[np.intp]) -> Floats:
    """Run t-SNE on ``rows`` alone, aligned to their current positions. Other rows are NaN."""
    selection_positions = fit_embedding(snapshot.features[rows], MethodConfig()).positions
    alignment = fit_alignment(selection_positions, np.nan_to_num(snapshot.xy[rows]))
    positions = np.full_like(snapshot.xy, np.nan)
    positions[rows] = apply_alignment(selection_positions, alignment)
    return positions
