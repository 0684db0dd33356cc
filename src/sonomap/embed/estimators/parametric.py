"""``sonomap.ParametricTSNE``."""

import json
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sonomap.dataset import Floats
from sonomap.embed.estimators.base import Estimator, draw_seed
from sonomap.embed.estimators.validation import MIN_PERPLEXITY, check_integer, check_number
from sonomap.embed.parametric import DEFAULT_HIDDEN_SIZES, fit_parametric
from sonomap.errors import InputError
from sonomap.neighbors.spaces import check_finite
from sonomap.network.stack import run_forward
from sonomap.paths import AnyPath
from sonomap.runtime.execution import override_execution
lazy from sonomap.project.exports.output_paths import create_output_writer

_FILE_FORMAT_VERSION = 1


class ParametricTSNE(Estimator):
    """A neural network that is trained to output a t-SNE embedding.

    ``TSNE`` needs the training data to embed a new row. This estimator needs only one forward pass
    through its network, which can be saved to a file. ``fit`` requires PyTorch, from the extra
    ``deep``; ``load`` and ``transform`` do not.

    Parameters
    ----------
    n_components : int, default=2
        The number of dimensions of the embedding.
    perplexity : float, default=30.0
        The effective number of neighbors of each row. Larger values favor global over local
        structure. A value that is too high for the number of rows is lowered, with a warning.
    hidden_layer_sizes : tuple of int, default=(256, 256, 256, 256, 256, 256)
        The number of units in each hidden layer. The activation function is ReLU.
    max_iter : int, optional
        The number of training steps, each on 256 rows. The default is 150 passes over the distinct
        rows, but at least 1,500 and at most 36,000 steps.
    supervised : bool, default=False
        Use the labels ``y`` to shorten distances within a class and lengthen those between classes
        (Geng, Zhan and Zhou, 2005). ``transform`` needs no labels.
    random_state : int, RandomState instance or None, default=None
        The seed of the training. Pass an integer for a reproducible result.
    device : str, default="auto"
        The training device: "auto", "cpu" or "cuda". "auto" trains on a CUDA GPU if PyTorch finds
        one. ``transform`` always runs on the CPU.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The position of each training row, as float32.
    kl_divergence_ : float
        The t-SNE loss of ``embedding_``: the Kullback-Leibler divergence between the neighbor
        probabilities of the input and those of the embedding, in nats.
    n_iter_ : int
        The number of training steps that were run.
    network_ : dict of str to ndarray
        The input scaling ("centre" and "factor") and the layers ("weights1", "biases1", and so
        on). The key "linear_start" marks the first layer as a projection without ReLU.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The column names seen in ``fit``. Defined only if X has names that are all strings.

    References
    ----------
    van der Maaten (2009), "Learning a parametric embedding by preserving local structure".
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = 30.0,
        hidden_layer_sizes: tuple[int, ...] = DEFAULT_HIDDEN_SIZES,
        max_iter: int | None = None,
        supervised: bool = False,
        random_state: Any = None,
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.hidden_layer_sizes = hidden_layer_sizes
        self.max_iter = max_iter
        self.supervised = supervised
        self.random_state = random_state
        self.device = device

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train the network on X.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The data, compared by Euclidean distance.
        y : array-like of shape (n_samples,), optional
            Class labels, used only with ``supervised=True``. -1, None, NaN or "" is no label.

        Returns
        -------
        self
            The fitted estimator.
        """
        X = self._validate_input(X, reset=True)
        check_finite(X)
        check_number("perplexity", self.perplexity, MIN_PERPLEXITY)
        for index, size in enumerate(self.hidden_layer_sizes):
            check_integer(f"hidden_layer_sizes[{index}]", size, 1)
        if self.max_iter is not None:
            check_integer("max_iter", self.max_iter, 1)
        with override_execution(device=self.device):
            result = fit_parametric(
                X,
                dimension_count=self.n_components,
                perplexity=self.perplexity,
                hidden_sizes=tuple(self.hidden_layer_sizes),
                step_count=self.max_iter,
                classes=self._encode_targets(X, y) if self.supervised else None,
                seed=draw_seed(self.random_state),
            )
        self.network_ = result.network
        self.embedding_ = result.positions
        self.kl_divergence_ = result.divergence
        self.n_iter_ = result.step_count
        return self

    def transform(self, X: Any) -> Floats:
        """Embed X, of shape (n_queries, n_features), in shape (n_queries, n_components)."""
        X = self._validate_input(X, reset=False)
        check_finite(X)
        return run_forward(self.network_, X)

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write the parameters and the network to an ``.npz`` file, which contains no pickle.

        Parameters
        ----------
        path : str or path-like
            The output file.
        force : bool, default=False
            Replace any existing file that is not the source of a project.
        """
        check_is_fitted(self)
        parameters = self.get_params()
        if not isinstance(self.random_state, int):
            del parameters["random_state"]
        metadata = {
            "format": _FILE_FORMAT_VERSION,
            "parameters": parameters,
            "columns": getattr(self, "feature_names_in_", []),
        }
        metadata_json = json.dumps(metadata, default=lambda array: array.tolist())
        writer = create_output_writer(None, force=force)
        with writer.write_file(path) as temporary_path, temporary_path.open("wb") as file:
            np.savez(file, about=metadata_json, **self.network_)  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Read a file that ``save`` wrote.

        Parameters
        ----------
        path : str or path-like
            The ``.npz`` file.

        Returns
        -------
        ParametricTSNE
            An estimator that is ready for ``transform``. The file does not contain ``embedding_``,
            ``kl_divergence_`` or ``n_iter_``.
        """
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file.items())
        metadata = json.loads(str(arrays.pop("about", "{}")))
        if metadata.get("format") != _FILE_FORMAT_VERSION:
            raise InputError(
                f"{path} is not a ParametricTSNE that this version can read: check the file, "
                "or upgrade."
            )
        estimator = cls(**metadata["parameters"])
        estimator.network_ = arrays
        estimator.n_features_in_ = len(arrays["centre"])
        if metadata["columns"]:
            estimator.feature_names_in_ = np.array(metadata["columns"], object)
        return estimator

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.supervised
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
