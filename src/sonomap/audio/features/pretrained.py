"""The features of a pretrained audio model: every hidden layer, averaged over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sonomap.audio.features.base import (
    ChunkwiseFeatureSet,
    build_column_names,
    compute_pooled_mean,
)
from sonomap.audio.features.model_loading import ModelLoader
from sonomap.audio.features.padding import get_token_layout
from sonomap.errors import InputError
from sonomap.runtime.device import select_training_device
from sonomap.runtime.extras import import_optional
from sonomap.runtime.worker_loop import send_heartbeat
from sonomap.scaling import FeatureGroup
lazy from sonomap.audio.chunks import AudioChunk
lazy from sonomap.audio.dsp.moments import Doubles

_INPUT_LEVEL = np.float32(0.1)  # RMS, about that of recorded speech
_MIN_INPUT_SECONDS = 0.1  # what the first frame of a model requires
_MODEL_TIMEOUT_SECONDS = 600.0


class Pretrained(ChunkwiseFeatureSet):
    """The model ``name``: a Hugging Face repository or a directory."""

    is_layered = True

    def __init__(self, name: str) -> None:
        self._torch = import_optional("torch")
        self._loader = ModelLoader(name)
        self._extractor = self._loader.load_feature_extractor()
        config = self._loader.load_config()
        if not (hasattr(self._extractor, "sampling_rate") and hasattr(config, "num_hidden_layers")):
            raise InputError(
                f"{name} is not an audio model: choose one such as openai/whisper-tiny."
            )
        layers = ["input", *(f"layer{index + 1}" for index in range(config.num_hidden_layers))]
        self.columns = build_column_names(layers, range(config.hidden_size))
        self.groups = [FeatureGroup(layer, config.hidden_size) for layer in layers]
        self._layout = get_token_layout(config, self._extractor)
        self.version = self._layout.version
        self._model: Any = None

    def load_weights(self) -> Any:
        """Return the network. The first call downloads and loads its weights."""
        if self._model is None:
            self._model = self._loader.load_encoder()
        return self._model

    def summarize_chunk(self, chunk: AudioChunk) -> Doubles:
        """Return the sum over tokens of each layer's hidden state, followed by the token count."""
        send_heartbeat(timeout_seconds=_MODEL_TIMEOUT_SECONDS)  # the first call loads the weights
        device = select_training_device()
        model = self.load_weights().to(device)
        rate = self._extractor.sampling_rate
        samples = chunk.resample_to(rate) * _INPUT_LEVEL
        min_length = int(_MIN_INPUT_SECONDS * rate)
        segment_count = -(-len(samples) // self._layout.max_samples)
        summaries = []
        for segment in np.array_split(samples, segment_count):
            send_heartbeat(timeout_seconds=_MODEL_TIMEOUT_SECONDS)
            padded = np.pad(segment, (0, max(0, min_length - len(segment))))
            inputs = self._extractor(padded, sampling_rate=rate, return_tensors="pt")
            with self._torch.inference_mode():
                outputs = model(inputs[model.main_input_name].to(device), output_hidden_states=True)
                hidden_states = self._torch.cat(outputs.hidden_states)
            token_indices = self._layout.select_tokens(len(padded), hidden_states.shape[1])
            sums = hidden_states[:, token_indices].sum(dim=1).cpu().numpy()
            summaries.append(np.append(sums, len(token_indices)))
        return np.sum(summaries, axis=0)

    def combine_summaries(self, summaries: Sequence[Doubles]) -> Doubles:
        return compute_pooled_mean(summaries)
