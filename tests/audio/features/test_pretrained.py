"""``hf:`` feature sets, on small models with random weights."""

import json
from unittest.mock import Mock

import numpy as np
import pytest

from sonomap.audio.features import get_feature_set, get_feature_version
from sonomap.audio.features.padding import get_token_layout
from sonomap.errors import InputError, UnavailableError
from tests.compatibility.golden_sounds import PRETRAINED_MODELS, extract_models
from tests.support import compute_features, generate_noise, generate_tone

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

pytestmark = pytest.mark.filterwarnings("ignore:At least one mel filter")

MODEL_RATE = 16_000


def save_ast(output_directory, max_length):
    """Save a model whose patch embeddings do not depend on ``max_length``."""
    config = transformers.ASTConfig(
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_length=max_length,
    )
    model = transformers.ASTModel(config)
    with torch.no_grad():
        model.embeddings.position_embeddings.zero_()
        weights = model.embeddings.patch_embeddings.projection.weight
        weights.normal_(generator=torch.Generator().manual_seed(0))
    model.save_pretrained(output_directory)
    transformers.ASTFeatureExtractor(max_length=max_length).save_pretrained(output_directory)
    return f"hf:{output_directory}"


def compute_input_layer(features, samples):
    values = compute_features(features, samples, MODEL_RATE)
    return np.array([value for column, value in values.items() if column.startswith("input")])


def test_ast_input_layer_is_independent_of_the_padding_length(tmp_path):
    samples = generate_noise(0.5, rate=MODEL_RATE)
    expected = compute_input_layer(save_ast(tmp_path / "short", 64), samples)
    actual = compute_input_layer(save_ast(tmp_path / "long", 1024), samples)
    np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_ast_with_a_short_input_covers_the_whole_sound(tmp_path):
    features = save_ast(tmp_path, 128)
    first = generate_tone(440, 2, MODEL_RATE)
    second = generate_noise(2, rate=MODEL_RATE)
    forward = compute_input_layer(features, np.concatenate([first, second]))
    backward = compute_input_layer(features, np.concatenate([second, first]))
    assert np.linalg.norm(forward - backward) < 0.05 * np.linalg.norm(forward)


@pytest.mark.parametrize("seconds", [0.1, 0.5, 3, 10.24])
def test_selected_ast_patches_are_those_centered_on_the_sound(seconds):
    config = transformers.ASTConfig()
    extractor = transformers.ASTFeatureExtractor(do_normalize=False)
    samples = generate_noise(seconds, rate=MODEL_RATE)
    spectrogram = extractor(samples, sampling_rate=MODEL_RATE, return_tensors="pt").input_values
    is_sound = (spectrogram != 0).float().transpose(1, 2)
    fractions = torch.nn.functional.avg_pool2d(is_sound, 16, 10).flatten().numpy()
    expected = 2 + np.flatnonzero(fractions >= min(0.51, fractions.max()))
    actual = get_token_layout(config, extractor).select_tokens(len(samples), 2 + len(fractions))
    np.testing.assert_array_equal(actual, expected)


def test_ast_has_version_2_without_loading_weights(tmp_path):
    features = save_ast(tmp_path, 64)
    (tmp_path / "model.safetensors").unlink()
    assert get_feature_version(features) == 2


@pytest.mark.parametrize("model_name", PRETRAINED_MODELS)
def test_unchanged_model_family_has_version_1(tmp_path, model_name):
    extract_models(tmp_path)
    assert get_feature_set(f"hf:{tmp_path / model_name}").version == 1


def test_repository_without_safetensors_is_refused_without_conversion(tmp_path, monkeypatch):
    save_ast(tmp_path, 64)
    monkeypatch.setenv("DISABLE_SAFETENSORS_CONVERSION", "0")
    pretrained = get_feature_set(f"hf:{tmp_path}")
    (tmp_path / "model.safetensors").unlink()

    # A mock of the hub, in which the repository has no safetensors file.
    def load_model(_directory, **options):
        return transformers.modeling_utils._get_resolved_checkpoint_files(
            "owner/model",
            variant=None,
            gguf_file=None,
            use_safetensors=options["use_safetensors"],
            user_agent={},
            is_remote_code=False,
        )

    auto_conversion = Mock(return_value=(None, "main", False))
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", load_model)
    monkeypatch.setattr(transformers.modeling_utils, "cached_file", Mock(return_value=None))
    monkeypatch.setattr(transformers.modeling_utils, "is_offline_mode", Mock(return_value=False))
    monkeypatch.setattr(transformers.modeling_utils, "auto_conversion", auto_conversion)
    with pytest.raises(InputError, match="has no safetensors weights"):
        pretrained.load_weights()
    auto_conversion.assert_not_called()


@pytest.mark.parametrize(
    ("filename", "settings"),
    [
        ("config.json", {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}),
        ("preprocessor_config.json", {"auto_map": {"AutoFeatureExtractor": "custom.Extractor"}}),
    ],
)
def test_model_that_requires_custom_code_is_refused(tmp_path, filename, settings):
    features = save_ast(tmp_path, 64)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert"}))
    (tmp_path / filename).write_text(json.dumps(settings))
    with pytest.raises(InputError, match="needs code of its own"):
        get_feature_set(features)


def test_directory_without_a_model_is_reported(tmp_path):
    with pytest.raises(UnavailableError, match="cannot be loaded"):
        get_feature_set(f"hf:{tmp_path}")


def test_loading_leaves_the_log_level_unchanged(tmp_path, caplog):
    caplog.set_level("INFO", logger="transformers")
    get_feature_set(save_ast(tmp_path, 64)).load_weights()
    assert transformers.logging.get_verbosity() == transformers.logging.INFO
