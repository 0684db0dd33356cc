"""A stacked denoising autoencoder (Vincent et al., 2010), fine-tuned on any labels.

Each layer is pretrained to reconstruct its input from a copy corrupted by dropout. The whole stack
is then fine-tuned: as a softmax classifier if there are labels, and otherwise as one deep
autoencoder.
"""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats, Indices
from sonomap.neighbors.class_limit import check_class_limit, count_classes
from sonomap.network.stack import Layer
from sonomap.network.training import configure_training, export_linear_layer, torch
from sonomap.runtime.progress import track_progress

type RowIndices = NDArray[np.intp]
type LossFunction = Callable[[Any, float], Any]
"""Receives a tensor of row indices and a dropout rate, and returns a scalar tensor."""

nn = torch.nn
functional = torch.nn.functional

_BATCH_SIZE = 128
_LEARNING_RATE = 1e-3
_DROPOUT_RATE = 0.2
_LABEL_SMOOTHING = 0.1  # makes each class a compact cluster, where plain softmax gives a ray
_MAX_PRETRAINING_STEP_COUNT = 1600  # for each layer

# An epoch is one pass over the training rows, within these limits. Validation follows each epoch.
_MIN_STEPS_PER_EPOCH = 25
_MAX_STEPS_PER_EPOCH = 400
_MAX_VALIDATION_ROW_COUNT = 10_000

# An epoch is stalled unless its validation loss is below this fraction of the best so far.
_IMPROVEMENT_RATIO = 0.998
_STALLED_EPOCHS_BEFORE_DECAY = 2
_STALLED_EPOCHS_BEFORE_STOP = 5
_LEARNING_RATE_DECAY = 0.3


def train_autoencoder(
    matrix: Floats,
    classes: Indices,
    train_rows: RowIndices,
    validation_rows: RowIndices,
    hidden_sizes: Sequence[int],
    seed: int,
    max_epoch_count: int,
) -> list[Layer]:
    """Train the autoencoder, and return the layers of its encoder.

    Parameters
    ----------
    matrix : (rows, columns) array
        Scaled features.
    classes : (rows,) array
        A class code for each row, or -1 for no label.
    train_rows, validation_rows : arrays of row indices
        The rows for gradient steps and for early stopping. No other row affects the result.
    hidden_sizes : sequence of int
        The number of units in each hidden layer.
    seed : int
        The seed of the weights, the batches and the dropout.
    max_epoch_count : int
        The maximum number of epochs of supervised fine-tuning. Unsupervised fine-tuning runs for
        up to half as many, and the pretraining of each layer for up to a quarter.
    """
    check_class_limit(count_classes(classes), "Supervised training")
    with configure_training(seed) as device:
        inputs = torch.from_numpy(matrix).to(device)
        labels = torch.from_numpy(classes).long().to(device)
        layer_shapes = list(pairwise([matrix.shape[1], *hidden_sizes]))
        encoders = nn.ModuleList(nn.Linear(*shape) for shape in layer_shapes).to(device)
        decoders = nn.ModuleList(nn.Linear(*reversed(shape)) for shape in layer_shapes).to(device)

        def compute_pretraining_loss(depth: int, rows: Any, dropout_rate: float) -> Any:
            with torch.no_grad():
                layer_inputs = _apply_layers(inputs[rows], encoders[:depth])
            codes = _apply_layers(layer_inputs, [encoders[depth]], dropout_rate)
            return functional.mse_loss(decoders[depth](codes), layer_inputs)

        def compute_classification_loss(classifier: Any, rows: Any, dropout_rate: float) -> Any:
            codes = _apply_layers(inputs[rows], encoders, dropout_rate)
            logits = classifier(functional.dropout(codes, dropout_rate))
            return functional.cross_entropy(logits, labels[rows], label_smoothing=_LABEL_SMOOTHING)

        def compute_reconstruction_loss(rows: Any, dropout_rate: float) -> Any:
            codes = _apply_layers(functional.dropout(inputs[rows], dropout_rate), encoders)
            reconstructions = decoders[0](_apply_layers(codes, decoders[:0:-1]))
            return functional.mse_loss(reconstructions, inputs[rows])

        max_pretraining_epochs = _MAX_PRETRAINING_STEP_COUNT * _BATCH_SIZE // len(train_rows)
        for depth in range(len(hidden_sizes)):
            _train_with_early_stopping(
                f"Pretraining layer {depth + 1}",
                nn.ModuleList([encoders[depth], decoders[depth]]),
                partial(compute_pretraining_loss, depth),
                train_rows,
                validation_rows,
                max(1, min(max_epoch_count // 4, max_pretraining_epochs)),
            )

        is_labeled = classes >= 0
        if is_labeled[train_rows].any():
            classifier = nn.Linear(hidden_sizes[-1], int(classes.max()) + 1).to(device)
            _train_with_early_stopping(
                "Fine-tuning",
                nn.ModuleList([encoders, classifier]),
                partial(compute_classification_loss, classifier),
                train_rows[is_labeled[train_rows]],
                validation_rows[is_labeled[validation_rows]],
                max_epoch_count,
            )
        else:
            _train_with_early_stopping(
                "Fine-tuning",
                nn.ModuleList([encoders, decoders]),
                compute_reconstruction_loss,
                train_rows,
                validation_rows,
                max(1, max_epoch_count // 2),
            )
        return [export_linear_layer(encoder) for encoder in encoders]


def _apply_layers(values: Any, layers: Any, dropout_rate: float = 0.0) -> Any:
    for layer in layers:
        values = layer(functional.dropout(values, dropout_rate)).relu()
    return values


def _train_with_early_stopping(
    stage_name: str,
    model: Any,
    compute_loss: LossFunction,
    train_rows: RowIndices,
    validation_rows: RowIndices,
    max_epoch_count: int,
) -> None:
    """Train ``model`` with Adam, and restore the weights with the lowest validation loss.

    If ``validation_rows`` is empty, the loss on ``train_rows`` is used.
    """
    if len(validation_rows):
        validation_rows = validation_rows[:: 1 + len(validation_rows) // _MAX_VALIDATION_ROW_COUNT]
    else:
        validation_rows = train_rows
    device = next(model.parameters()).device
    train_tensor = torch.from_numpy(train_rows).to(device)
    validation_tensor = torch.from_numpy(validation_rows).to(device)
    optimizer = torch.optim.Adam(model.parameters(), _LEARNING_RATE, fused=True)
    train_count = len(train_rows)
    step_count = int(
        np.clip(train_count // _BATCH_SIZE, _MIN_STEPS_PER_EPOCH, _MAX_STEPS_PER_EPOCH)
    )
    epoch_shape = (step_count, min(_BATCH_SIZE, train_count))

    best_loss = np.inf
    best_state = copy.deepcopy(model.state_dict())
    stalled_epoch_count = 0
    with track_progress(stage_name, max_epoch_count, "epochs") as advance:
        for _ in range(max_epoch_count):
            batches = train_tensor[torch.randint(train_count, epoch_shape, device=device)]
            for rows in batches:
                optimizer.zero_grad()
                compute_loss(rows, _DROPOUT_RATE).backward()
                optimizer.step()
            with torch.no_grad():
                loss = float(compute_loss(validation_tensor, 0.0))
            if loss < _IMPROVEMENT_RATIO * best_loss:
                stalled_epoch_count = 0
            else:
                stalled_epoch_count += 1
            if loss < best_loss:
                best_loss = loss
                best_state = copy.deepcopy(model.state_dict())
            if stalled_epoch_count == _STALLED_EPOCHS_BEFORE_STOP:
                break
            if stalled_epoch_count == _STALLED_EPOCHS_BEFORE_DECAY:
                optimizer.param_groups[0]["lr"] *= _LEARNING_RATE_DECAY
            advance(1)
    model.load_state_dict(best_state)
