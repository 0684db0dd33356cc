const ARRAY_TYPES = {
  uint8: Uint8Array,
  int16: Int16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};
const LENGTH_PREFIX_BYTES = 4;

interface TypedArrays {
  uint8: Uint8Array;
  int16: Int16Array;
  int32: Int32Array;
  float32: Float32Array;
  float64: Float64Array;
}

/** `T` with each reference to an array replaced by the typed array. */
export type Unpacked<T> = T extends { $array: infer DataType extends keyof TypedArrays }
  ? TypedArrays[DataType]
  : { [Key in keyof T]: Unpacked<T[Key]> };

/**
 * Decode the binary format: a little-endian uint32 length, a JSON header of that length, and the
 * arrays that the header refers to. The arrays are views of `buffer`, not copies.
 */
export function unpackMessage<T>(buffer: ArrayBuffer): T {
  const headerLength = new DataView(buffer).getUint32(0, true);
  const header = new TextDecoder().decode(
    new Uint8Array(buffer, LENGTH_PREFIX_BYTES, headerLength),
  );
  const dataOffset = LENGTH_PREFIX_BYTES + headerLength;
  return JSON.parse(header, (_, value) => {
    const ArrayType = ARRAY_TYPES[value?.$array as keyof typeof ARRAY_TYPES];
    return ArrayType ? new ArrayType(buffer, dataOffset + value.at, value.length) : value;
  });
}

export function decodeBase64(text: string): ArrayBuffer {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes.buffer;
}

export function encodeBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** Encode a mask of 0s and 1s as base64, with one bit per row, least significant bit first. */
export function encodeBitmask(mask: Uint8Array): string {
  const bytes = new Uint8Array(Math.ceil(mask.length / 8));
  for (let row = 0; row < mask.length; row++) bytes[row >> 3] |= mask[row] << (row & 7);
  return encodeBase64(bytes);
}
