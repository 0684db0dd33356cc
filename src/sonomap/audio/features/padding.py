"""Selecting the tokens of a pretrained model that cover the sound, and not its padding."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_AST_MODEL_TYPE = "audio-spectrogram-transformer"
_AST_FRAME_LENGTH = 400  # samples; fixed in ASTFeatureExtractor
_AST_HOP_LENGTH = 160
_AST_CLASS_TOKEN_COUNT = 2
_UNPADDED_INPUT_SECONDS = 10


class SequenceLayout:
    """Tokens in order of time. Whisper pads each input to ``n_samples``, and others do not."""

    version = 1

    def __init__(self, extractor: Any) -> None:
        self._padded_length: int = getattr(extractor, "n_samples", 0)
        self.max_samples = self._padded_length or _UNPADDED_INPUT_SECONDS * extractor.sampling_rate

    def select_tokens(self, sample_count: int, token_count: int) -> NDArray[np.int64]:
        """Return the indices of the tokens that cover the first ``sample_count`` samples."""
        if self._padded_length:
            token_count = -(-token_count * sample_count // self._padded_length)
        return np.arange(token_count)


class PatchLayout:
    """AST: two class tokens, then a (frequency, time) grid of patches of a padded spectrogram."""

    version = 2  # version 1 averaged every token

    def __init__(self, config: Any) -> None:
        self._patch_size: int = config.patch_size
        self._time_stride: int = config.time_stride
        self._column_count = (config.max_length - config.patch_size) // config.time_stride + 1
        self.max_samples = config.max_length * _AST_HOP_LENGTH  # the extractor truncates the rest

    def select_tokens(self, sample_count: int, token_count: int) -> NDArray[np.int64]:
        """Return the indices of the patches centered within the first ``sample_count`` samples."""
        frame_count = 1 + (sample_count - _AST_FRAME_LENGTH) // _AST_HOP_LENGTH
        column_count = math.ceil((frame_count - self._patch_size / 2) / self._time_stride)
        grid = np.arange(_AST_CLASS_TOKEN_COUNT, token_count).reshape(-1, self._column_count)
        return grid[:, : max(1, column_count)].ravel()


def get_token_layout(config: Any, extractor: Any) -> SequenceLayout | PatchLayout:
    """Return the layout for a transformers model ``config`` and its feature ``extractor``."""
    if config.model_type == _AST_MODEL_TYPE:
        return PatchLayout(config)
    return SequenceLayout(extractor)
