import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { viewportSize } from "../../map/camera";
import { attachGestures, isLassoMode } from "../../map/gestures";
import { bindOverlayCanvas, bindPointCanvas } from "../../map/scene";

/** The WebGL canvas of the points, under a 2D canvas that also receives the pointer events. */
export function MapCanvas() {
  const pointCanvasRef = useRef<HTMLCanvasElement>(null);
  const overlayCanvasRef = useRef<HTMLCanvasElement>(null);
  const isWebGlMissing = useSignal(false);

  useEffect(() => {
    const pointCanvas = pointCanvasRef.current as HTMLCanvasElement;
    const overlayCanvas = overlayCanvasRef.current as HTMLCanvasElement;
    observeViewportSize(overlayCanvas);
    const gl = pointCanvas.getContext("webgl2", { antialias: false, depth: false });
    isWebGlMissing.value = !gl;
    if (!gl) return;
    bindWithContextRecovery(pointCanvas, gl);
    bindOverlayCanvas(overlayCanvas);
    attachGestures(overlayCanvas);
  }, []);

  return (
    <>
      <canvas ref={pointCanvasRef} />
      <canvas
        ref={overlayCanvasRef}
        id="surface"
        class={isLassoMode.value ? "lassoing" : ""}
        tabIndex={0}
        aria-label="The map. Arrow keys step through neighbours."
      />
      {isWebGlMissing.value && (
        <p class="empty" role="alert">
          The map needs WebGL, which this browser does not offer. Turn on its hardware acceleration,
          or use the List.
        </p>
      )}
    </>
  );
}

function observeViewportSize(canvas: HTMLCanvasElement) {
  const updateSize = () => {
    viewportSize.value = { width: canvas.clientWidth, height: canvas.clientHeight };
  };
  updateSize();
  new ResizeObserver(updateSize).observe(canvas);
}

function bindWithContextRecovery(canvas: HTMLCanvasElement, gl: WebGL2RenderingContext) {
  let unbind = bindPointCanvas(canvas, gl);
  canvas.addEventListener("webglcontextlost", (event) => {
    event.preventDefault(); // allows the browser to restore the context
    unbind();
  });
  canvas.addEventListener("webglcontextrestored", () => {
    unbind = bindPointCanvas(canvas, gl);
  });
}
