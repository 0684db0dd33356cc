const NOTE_NAMES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"];
const A4_MIDI_NOTE = 69;
const A4_HERTZ = 440;

export function formatInteger(value: number): string {
  return value.toLocaleString("en");
}

/** Format a count with its noun, such as "1 item" or "1,200 items". */
export function formatCount(count: number, noun: string): string {
  return `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatPercent(fraction: number): string {
  const decimalCount = fraction > 0.995 ? 0 : 1;
  return `${(100 * fraction).toFixed(decimalCount)}%`;
}

/** Format seconds as m:ss, or as h:mm:ss from one hour. */
export function formatClockTime(seconds: number): string {
  const totalSeconds = Math.round(seconds);
  const hours = Math.floor(totalSeconds / 3600);
  const minutes = Math.floor(totalSeconds / 60) % 60;
  const pad = (value: number) => String(value).padStart(2, "0");
  const prefix = hours ? `${hours}:${pad(minutes)}` : minutes;
  return `${prefix}:${pad(totalSeconds % 60)}`;
}

function formatDuration(seconds: number): string {
  if (seconds < 1) return `${Math.round(1000 * seconds)} ms`;
  return seconds < 60 ? `${seconds.toFixed(1)} s` : formatClockTime(seconds);
}

function formatPitch(hertz: number): string {
  const midiNote = Math.round(A4_MIDI_NOTE + 12 * Math.log2(hertz / A4_HERTZ));
  const octave = Math.floor(midiNote / 12) - 1;
  return `${NOTE_NAMES[midiNote % 12]}${octave} · ${Math.round(hertz)} Hz`;
}

interface ColumnFormat {
  /** The unit in which the column is stored. */
  unit: string;
  format: (value: number) => string;
}

const AUDIO_COLUMN_FORMATS = new Map<string, ColumnFormat>([
  ["seconds", { unit: "s", format: formatDuration }],
  ["start", { unit: "s", format: formatDuration }],
  ["pitch", { unit: "Hz", format: formatPitch }],
  ["loudness", { unit: "LUFS", format: (value) => `${value.toFixed(1)} LUFS` }],
  ["brightness", { unit: "Hz", format: (value) => `${formatInteger(Math.round(value))} Hz` }],
  ["noisiness", { unit: "", format: (value) => value.toFixed(2) }],
  ["tempo", { unit: "bpm", format: (value) => `${Number(value.toFixed(1))} bpm` }],
]);

export function getAudioColumnUnit(columnName: string): string {
  return AUDIO_COLUMN_FORMATS.get(columnName)?.unit ?? "";
}

/** Format a cell. Units apply only if `isAudio`: a table's columns have none, whatever their names. */
export function formatCell(columnName: string, value: string | number, isAudio: boolean): string {
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "";
  if (columnName === "confidence") return `${Math.round(100 * value)}%`;
  const audioFormat = isAudio ? AUDIO_COLUMN_FORMATS.get(columnName) : undefined;
  if (audioFormat) return audioFormat.format(value);
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(4)));
}

export function formatColumnName(columnName: string): string {
  return columnName === "seconds" ? "length" : columnName;
}
