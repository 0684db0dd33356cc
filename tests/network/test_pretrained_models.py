"""The layers of Hugging Face models, as features and as maps."""

import json

import pytest

import sonomap


@pytest.mark.network
@pytest.mark.parametrize(
    ("model_name", "layer_count", "hidden_size"),
    [("openai/whisper-tiny", 4, 384), ("facebook/wav2vec2-base-960h", 12, 768)],
)
def test_pretrained_model_gives_features_and_a_map_for_each_layer(
    library, tmp_path, model_name, layer_count, hidden_size
):
    exclude_patterns = ["[!d]*/*", "clap*", "tom*", "*0[456].wav"]  # six files remain
    project = sonomap.build(
        library, tmp_path, features=f"hf:{model_name}", exclude=exclude_patterns, jobs=1
    )
    assert project.map().features.shape == (6, (layer_count + 1) * hidden_size)
    assert "kick" in project.similar("kick 01")[0].item
    assert project.layers()[-1].layer == f"layer{layer_count}"


def test_custom_model_code_is_never_executed(library, tmp_path):
    marker_path = tmp_path / "executed"
    (tmp_path / "custom.py").write_text(f"open({str(marker_path)!r}, 'w')")
    class_names = ("AutoConfig", "AutoModel", "AutoFeatureExtractor")
    config = {"model_type": "custom", "auto_map": dict.fromkeys(class_names, "custom.Custom")}
    for file_name in ("config.json", "preprocessor_config.json"):
        (tmp_path / file_name).write_text(json.dumps(config))
    with pytest.raises(sonomap.SonomapError, match="code of its own"):
        sonomap.extract(library, features=f"hf:{tmp_path}")
    assert not marker_path.exists()
