/** Draws the points with WebGL. The vertex shader interpolates between two sets of positions. */
import type { Point } from "./camera";

/** The values of the `emphasis` attribute. */
export const Emphasis = { dimmed: 0, normal: 1, selected: 2 } as const;

/** Replaces NaN, which a GPU need not support, for a row without a position. */
const MISSING_COORDINATE = 1e30;

const VERTEX_SHADER = `#version 300 es
in vec2 startPosition, endPosition;
in vec4 color;
in float emphasis;
uniform vec2 center, scale;
uniform float progress, baseRadius;
uniform bool isDimmedPass;
out vec4 pointColor;
out float radius;

bool isMissing(vec2 position) {
  return position.x > ${MISSING_COORDINATE / 10};
}

void main() {
  bool isDimmed = emphasis < ${Emphasis.normal}.0;
  bool isSelected = emphasis > ${Emphasis.normal}.0;
  bool isHidden = isMissing(endPosition) || isDimmed != isDimmedPass;
  vec2 origin = isMissing(startPosition) ? endPosition : startPosition;
  vec2 position = mix(origin, endPosition, progress);
  gl_Position = isHidden ? vec4(2, 2, 0, 1) : vec4((position - center) * scale, 0, 1);
  radius = baseRadius;
  if (isDimmed) radius *= 0.8;
  if (isSelected) radius *= 1.25;
  gl_PointSize = 2.0 * radius + 1.0;
  pointColor = vec4(color.rgb, isDimmed ? 0.13 : 0.88);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision mediump float;
in vec4 pointColor;
in float radius;
out vec4 fragmentColor;

void main() {
  float centerDistance = length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0);
  float coverage = clamp(radius + 0.5 - centerDistance, 0.0, 1.0);
  fragmentColor = vec4(pointColor.rgb, 1) * pointColor.a * coverage;
}`;

export interface Frame {
  /** The center of the viewport, in map coordinates. */
  center: Point;
  /** Device pixels per map unit. */
  scale: number;
  /** In device pixels. */
  pointRadius: number;
  /** From 0 at the start positions to 1 at the end positions. */
  progress: number;
}

function replaceNaN(xy: Float32Array): Float32Array {
  if (!xy.includes(Number.NaN)) return xy;
  return xy.map((value) => (Number.isNaN(value) ? MISSING_COORDINATE : value));
}

export class PointRenderer {
  private readonly program: WebGLProgram;
  private readonly buffersByAttribute = new Map<string, WebGLBuffer>();
  private pointCount = 0;
  private hasDimmedPoints = false;

  constructor(private readonly gl: WebGL2RenderingContext) {
    this.program = gl.createProgram();
    this.attachShader(gl.VERTEX_SHADER, VERTEX_SHADER);
    this.attachShader(gl.FRAGMENT_SHADER, FRAGMENT_SHADER);
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  setPositions(startPositions: Float32Array, endPositions: Float32Array) {
    this.pointCount = endPositions.length / 2;
    this.uploadAttribute("startPosition", replaceNaN(startPositions), 2, this.gl.FLOAT);
    this.uploadAttribute("endPosition", replaceNaN(endPositions), 2, this.gl.FLOAT);
  }

  setColors(colors: Uint32Array) {
    this.uploadAttribute("color", colors, 4, this.gl.UNSIGNED_BYTE, true);
  }

  /** Set one `Emphasis` value per row. */
  setEmphasis(emphasis: Uint8Array) {
    this.hasDimmedPoints = emphasis.includes(Emphasis.dimmed);
    this.uploadAttribute("emphasis", emphasis, 1, this.gl.UNSIGNED_BYTE);
  }

  draw({ center, scale, pointRadius, progress }: Frame) {
    const { gl } = this;
    const { width, height } = gl.canvas;
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    if (!this.pointCount) return;
    gl.uniform2f(this.getUniform("center"), ...center);
    gl.uniform2f(this.getUniform("scale"), (2 * scale) / width, (2 * scale) / height);
    gl.uniform1f(this.getUniform("progress"), progress);
    gl.uniform1f(this.getUniform("baseRadius"), pointRadius);
    // Dimmed points are drawn first, so that they lie under the others.
    if (this.hasDimmedPoints) this.drawPass(true);
    this.drawPass(false);
  }

  private drawPass(isDimmedPass: boolean) {
    this.gl.uniform1i(this.getUniform("isDimmedPass"), isDimmedPass ? 1 : 0);
    this.gl.drawArrays(this.gl.POINTS, 0, this.pointCount);
  }

  private getUniform(name: string) {
    return this.gl.getUniformLocation(this.program, name);
  }

  private attachShader(type: GLenum, source: string) {
    const shader = this.gl.createShader(type) as WebGLShader;
    this.gl.shaderSource(shader, source);
    this.gl.compileShader(shader);
    this.gl.attachShader(this.program, shader);
  }

  private uploadAttribute(
    name: string,
    data: ArrayBufferView,
    componentCount: number,
    componentType: GLenum,
    isNormalized = false,
  ) {
    const { gl } = this;
    const buffer = this.buffersByAttribute.get(name) ?? gl.createBuffer();
    this.buffersByAttribute.set(name, buffer);
    const location = gl.getAttribLocation(this.program, name);
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, data, gl.DYNAMIC_DRAW);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, componentCount, componentType, isNormalized, 0, 0);
  }
}
