"""Write small audio models with seeded random weights, for the ``hf:`` feature sets."""

import tempfile
from pathlib import Path

import torch
import transformers

from tests.compatibility.capture.archives import write_archive
from tests.compatibility.golden_sounds import GOLDEN_DIRECTORY

# Ten times the default, so that each layer changes its input by far more than the test tolerance.
_WEIGHT_DEVIATION = 0.2


def capture_models() -> None:
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as directory:
        _save_wav2vec2(Path(directory, "wav2vec2"))
        _save_whisper(Path(directory, "whisper"))
        write_archive(Path(directory), GOLDEN_DIRECTORY / "models.tar.xz")


def _save_wav2vec2(output_directory):
    config = transformers.Wav2Vec2Config(
        hidden_size=8,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        conv_dim=(8,) * 7,
        num_conv_pos_embeddings=8,
        num_conv_pos_embedding_groups=2,
        initializer_range=_WEIGHT_DEVIATION,
    )
    transformers.Wav2Vec2Model(config).save_pretrained(output_directory)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(output_directory)


def _save_whisper(output_directory):
    config = transformers.WhisperConfig(
        d_model=8,
        encoder_layers=2,
        encoder_attention_heads=2,
        encoder_ffn_dim=16,
        decoder_layers=1,
        decoder_attention_heads=2,
        decoder_ffn_dim=8,
        max_target_positions=4,
        vocab_size=4,
        pad_token_id=0,
        bos_token_id=1,
        eos_token_id=2,
        decoder_start_token_id=3,
        begin_suppress_tokens=None,
        init_std=_WEIGHT_DEVIATION,
    )
    transformers.WhisperModel(config).save_pretrained(output_directory)
    transformers.WhisperFeatureExtractor().save_pretrained(output_directory)
