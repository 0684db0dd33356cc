import { expect, test } from "vitest";
import { decodeBase64, encodeBase64, encodeBitmask, unpackMessage } from "../../src/api/binary";

function packMessage(header: object, data: ArrayBuffer = new ArrayBuffer()): ArrayBuffer {
  const json = new TextEncoder().encode(JSON.stringify(header));
  const dataOffset = 8 * Math.ceil((4 + json.length) / 8);
  const message = new Uint8Array(dataOffset + data.byteLength).fill(" ".charCodeAt(0));
  new DataView(message.buffer).setUint32(0, dataOffset - 4, true);
  message.set(json, 4);
  message.set(new Uint8Array(data), dataOffset);
  return message.buffer;
}

test("JSON values are unpacked unchanged", () => {
  const header = { title: "café", items: null, weights: { rhythm: 2 }, rows: [1, 2] };
  expect(unpackMessage(packMessage(header))).toEqual(header);
});

test.for([
  ["uint8", Uint8Array],
  ["int16", Int16Array],
  ["int32", Int32Array],
  ["float32", Float32Array],
  ["float64", Float64Array],
] as const)("a nested %s array is read at its offset", ([dataType, ArrayType]) => {
  const header = {
    column: { values: { $array: dataType, at: ArrayType.BYTES_PER_ELEMENT, length: 2 } },
  };
  const message = packMessage(header, new ArrayType([9, 1, 2, 9]).buffer);
  expect(unpackMessage(message)).toStrictEqual({ column: { values: new ArrayType([1, 2]) } });
});

test("an array is a view of the message", () => {
  const message = packMessage({ $array: "uint8", at: 0, length: 1 }, new ArrayBuffer(1));
  expect(unpackMessage<Uint8Array>(message).buffer).toBe(message);
});

test("base64 round-trips every byte", () => {
  const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  expect(new Uint8Array(decodeBase64(encodeBase64(bytes)))).toEqual(bytes);
});

test("a bitmask has the first row in the least significant bit", () => {
  const encoded = encodeBitmask(Uint8Array.of(1, 0, 1, 0, 0, 0, 0, 0, 0, 1));
  expect(new Uint8Array(decodeBase64(encoded))).toEqual(Uint8Array.of(0b101, 0b10));
});
