"""Loading a transformers model from Hugging Face or a directory, without running its code.

Only safetensors weights are loaded, and a model that requires custom code is refused.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sonomap.errors import InputError, SonomapError, UnavailableError
from sonomap.runtime.extras import import_optional

_SAFETENSORS_FILES = ("model.safetensors", "model.safetensors.index.json")
_PICKLE_FILES = ("pytorch_model.bin", "pytorch_model.bin.index.json")


class ModelLoader:
    """Load the parts of the model ``name``, a repository or a directory."""

    def __init__(self, name: str) -> None:
        self._torch = import_optional("torch")
        self._transformers = import_optional("transformers")
        self._name = os.path.expanduser(name)

    def load_feature_extractor(self) -> Any:
        read_settings = self._transformers.FeatureExtractionMixin.get_feature_extractor_dict
        with self._translate_errors(), self._refuse_custom_code(read_settings):
            return self._transformers.AutoFeatureExtractor.from_pretrained(
                self._name, trust_remote_code=False
            )

    def load_config(self) -> Any:
        read_settings = self._transformers.PreTrainedConfig.get_config_dict
        with self._translate_errors(), self._refuse_custom_code(read_settings):
            return self._transformers.AutoConfig.from_pretrained(
                self._name, trust_remote_code=False
            )

    def load_encoder(self) -> Any:
        """Return the model in evaluation mode, without its decoder if it has one."""
        # For a repository with only .bin weights, transformers would ask a conversion service to
        # open a pull request on it. No argument of from_pretrained disables that.
        os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
        read_settings = self._transformers.PreTrainedConfig.get_config_dict
        with (
            self._translate_errors(),
            self._refuse_custom_code(read_settings),
            self._require_safetensors(),
            self._hide_loading_report(),
        ):
            model = self._transformers.AutoModel.from_pretrained(
                self._name, trust_remote_code=False, use_safetensors=True, dtype=self._torch.float32
            )
        return (model.get_encoder() if model.config.is_encoder_decoder else model).eval()

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except SonomapError:
            raise
        except (OSError, ValueError, KeyError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise UnavailableError(
                f"The model {self._name} cannot be loaded ({cause}): check its name and the "
                "connection."
            ) from error

    @contextmanager
    def _refuse_custom_code(self, read_settings: Callable[[str], Any]) -> Iterator[None]:
        """Explain a failure to load settings whose ``auto_map`` names the model's own classes."""
        try:
            yield
        except SonomapError:
            raise
        except ValueError as error:
            settings, _ = read_settings(self._name)
            if "auto_map" not in settings:
                raise
            raise InputError(
                f"The model {self._name} cannot be loaded (it needs code of its own, which is "
                "never run): choose another model."
            ) from error

    @contextmanager
    def _require_safetensors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Without a connection no remote file is found, so .bin weights must confirm the cause.
            is_reachable = os.path.isdir(self._name) or self._has_any_file(_PICKLE_FILES)
            if not is_reachable or self._has_any_file(_SAFETENSORS_FILES):
                raise
            raise InputError(
                f"The model {self._name} has no safetensors weights, the only format that is "
                "loaded: choose another model, or a directory with a converted copy."
            ) from error

    def _has_any_file(self, filenames: tuple[str, ...]) -> bool:
        return any(self._transformers.utils.has_file(self._name, name) for name in filenames)

    @contextmanager
    def _hide_loading_report(self) -> Iterator[None]:
        """Hide the progress bar and the list of unused task heads, which every worker prints."""
        logging = self._transformers.logging
        verbosity = logging.get_verbosity()
        had_progress_bar = logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            yield
        finally:
            logging.set_verbosity(verbosity)
            if had_progress_bar:
                logging.enable_progress_bar()
