import { expect, test } from "vitest";
import { createCamera, normalizeLayout } from "../../src/map/camera";

const VIEWPORT = { width: 1000, height: 700 };
const UNZOOMED = { k: 1, x: 0, y: 0 };
const SQUARE_LAYOUT = normalizeLayout(Float32Array.of(0, 0, 1, 1));

test("normalization centers the positions and keeps their aspect ratio", () => {
  expect([...normalizeLayout(Float32Array.of(10, 5, 18, 9)).xy]).toEqual([-1, -0.5, 1, 0.5]);
});

test("normalization ignores rows without a position", () => {
  const { xy } = normalizeLayout(Float32Array.of(0, 0, Number.NaN, Number.NaN, 2, 2));
  expect([...xy]).toEqual([-1, -1, Number.NaN, Number.NaN, 1, 1]);
});

test("a single point is at the center of the area beside the legend", () => {
  const layout = normalizeLayout(Float32Array.of(3, 4));
  const camera = createCamera(layout, VIEWPORT, UNZOOMED);
  expect(camera.toScreen(layout.xy[0], layout.xy[1])).toEqual([569, 350]);
});

test("a wide map spans from the legend to the controls", () => {
  const camera = createCamera(normalizeLayout(Float32Array.of(0, 0, 4, 1)), VIEWPORT, UNZOOMED);
  expect([-1, 1].map((x) => camera.toScreen(x, 0)[0])).toEqual([200, 938]);
});

test("a tall map spans the vertical margins, with y pointing up", () => {
  const camera = createCamera(SQUARE_LAYOUT, VIEWPORT, UNZOOMED);
  expect([1, -1].map((y) => camera.toScreen(0, y)[1])).toEqual([62, 638]);
});

test("the zoom transform applies to screen coordinates", () => {
  const [x, y] = createCamera(SQUARE_LAYOUT, VIEWPORT, UNZOOMED).toScreen(0.5, 0.25);
  const zoomedCamera = createCamera(SQUARE_LAYOUT, VIEWPORT, { k: 4, x: -30, y: 20 });
  expect(zoomedCamera.toScreen(0.5, 0.25)).toEqual([4 * x - 30, 4 * y + 20]);
});

test("toMap inverts toScreen", () => {
  const camera = createCamera(SQUARE_LAYOUT, VIEWPORT, { k: 3, x: -30, y: 20 });
  expect(camera.toMap(...camera.toScreen(0.3, -0.7))).toEqual([
    expect.closeTo(0.3, 9),
    expect.closeTo(-0.7, 9),
  ]);
});

test("points are smaller on a denser map", () => {
  const denseLayout = { ...SQUARE_LAYOUT, xy: new Float32Array(200_000) };
  const sparseRadius = createCamera(SQUARE_LAYOUT, VIEWPORT, UNZOOMED).pointRadius;
  expect(createCamera(denseLayout, VIEWPORT, UNZOOMED).pointRadius).toBeLessThan(sparseRadius);
});
