export function Swatch({ color }: { color: string }) {
  return <span class="swatch" style={{ background: color }} />;
}
