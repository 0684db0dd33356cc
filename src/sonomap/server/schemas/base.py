"""The base classes and field types of all models."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, NonNegativeInt
from pydantic_core import CoreSchema, core_schema

from sonomap.text import escape_surrogates


class RequestModel(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class ResponseModel(BaseModel):
    model_config = ConfigDict(from_attributes=True)


@dataclass(frozen=True)
class _ArraySchema:
    """Describes an array in a packed response. Any other dtype is converted to the first."""

    dtypes: tuple[str, ...]

    def __get_pydantic_core_schema__(self, _source: Any, _handler: Any) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(self, _schema: Any, _handler: Any) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {
                "$array": {"type": "string", "enum": list(self.dtypes)},
                "at": {"type": "integer"},
                "length": {"type": "integer"},
            },
            "required": ["$array", "at", "length"],
        }

    def _validate(self, value: object) -> np.ndarray:
        if not isinstance(value, np.ndarray):
            raise ValueError(f"Expected an array, got {type(value).__name__}.")
        return value if value.dtype.name in self.dtypes else value.astype(self.dtypes[0])


Uint8Array = Annotated[np.ndarray, _ArraySchema(("uint8",))]
IntArray = Annotated[np.ndarray, _ArraySchema(("int32", "int16"))]
Float32Array = Annotated[np.ndarray, _ArraySchema(("float32",))]
FloatArray = Annotated[np.ndarray, _ArraySchema(("float64", "float32"))]

DisplayText = Annotated[str, AfterValidator(escape_surrogates)]
"""Text that may contain a file name which is not valid UTF-8."""
Rows = list[NonNegativeInt]


class RowsRequest(RequestModel):
    rows: Rows
