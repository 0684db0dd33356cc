"""scikit-learn-intelex, a peer that has no build for some versions of Python."""

from importlib.util import find_spec

lazy from sklearnex.manifold import TSNE

HAS_INTELEX = find_spec("sklearnex") is not None


def create_intelex_tsne(**parameters):
    return TSNE(**parameters)
