import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits

import sonomap
from sonomap.errors import NotFoundError, UsageError
from sonomap.network.activations import capture_activations


class ConvolutionalLstm(torch.nn.Module):
    """Its layers output images, channels-first sequences and time-first sequences."""

    def __init__(self):
        super().__init__()
        self.conv2d = torch.nn.Conv2d(1, 5, 3)
        self.conv1d = torch.nn.Conv1d(5, 7, 3)
        self.relu = torch.nn.ReLU()
        self.lstm = torch.nn.LSTM(7, 9)
        self.unused = torch.nn.Identity()

    def forward(self, images):
        sequences = self.relu(self.conv1d(self.conv2d(images).flatten(2)))
        return self.lstm(sequences.permute(2, 0, 1))


@pytest.fixture(scope="module")
def images():
    return torch.tensor(load_digits().images[:100, np.newaxis], dtype=torch.float32)


@pytest.fixture
def module():
    return ConvolutionalLstm()


@pytest.fixture
def dataset(module, images):
    # The batch size equals the LSTM's sequence length, so the shape alone is ambiguous.
    return capture_activations(module, images, ["conv2d", "relu", "lstm"], batch_size=34)


def test_each_layer_has_one_column_for_each_channel(dataset):
    assert [group.size for group in dataset.plan.groups] == [64, 5, 7, 9]


def test_images_are_averaged_over_space(dataset, module, images):
    expected = module.conv2d(images).mean(dim=(2, 3)).detach()
    assert np.allclose(dataset.matrix[:, 64:69], expected, atol=1e-5)


def test_sequences_are_averaged_over_time(dataset, module, images):
    expected = module(images)[0].mean(dim=0).detach()
    assert np.allclose(dataset.matrix[:, -9:], expected, atol=1e-5)


def test_training_mode_is_restored(module, images):
    capture_activations(module, images, ["conv2d"])
    assert module.training


def test_unknown_layer_is_rejected(module, images):
    with pytest.raises(NotFoundError, match="no layer 'linear': choose from conv2d"):
        capture_activations(module, images, ["linear"])


def test_layer_outside_the_forward_pass_is_rejected(module, images):
    with pytest.raises(UsageError, match="'unused' is never run"):
        capture_activations(module, images, ["unused"])


def test_map_network_builds_one_map_for_each_layer(module, images, tmp_path):
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(images), 32)
    labels = load_digits().target[:100]
    project = sonomap.map_network(
        module, loader, ["conv2d", "lstm"], labels=labels, project=tmp_path
    )
    assert [project.map(name).features.shape[1] for name in project.maps[1:]] == [64, 5, 9]
