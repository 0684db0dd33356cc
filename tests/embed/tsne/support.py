from scipy import sparse

from sonomap.embed.tsne.affinities import (
    compute_conditional_probabilities,
    compute_joint_probabilities,
)
from sonomap.neighbors.search import find_nearest_neighbors
from tests.support import generate_blobs


def generate_affinities(row_count):
    neighbors = find_nearest_neighbors(generate_blobs(row_count)[0], 30)
    probabilities = compute_conditional_probabilities(neighbors.distances, [10])
    return compute_joint_probabilities(neighbors.indices, probabilities)


def convert_to_dense(affinities):
    arrays = (affinities.probabilities, affinities.columns, affinities.row_offsets)
    return sparse.csr_array(arrays, (len(affinities), len(affinities))).toarray().astype(float)
