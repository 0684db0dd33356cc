const ICON_PATHS = {
  sound: "M2.5 6v4h2.5l3.5 3V3L5 6zM11 5.5a3.5 3.5 0 0 1 0 5M12.8 3.5a6.3 6.3 0 0 1 0 9",
  mute: "M2.5 6v4h2.5l3.5 3V3L5 6zM11 6l3.5 4M14.5 6L11 10",
  lasso:
    "M5 10.2C3.2 9.6 2 8.4 2 6.8 2 4.5 4.7 3 8 3s6 1.5 6 3.8-2.7 3.8-6 3.8H6.5M5 9c1.8 0 1.8 2.6 0 2.6S3.3 9 5 9M5 11.6c0 1.4-.5 2-1.5 2.4",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  frame: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  star: "M8 2l1.8 3.9 4.2.5-3.1 2.9.8 4.2L8 11.4l-3.7 2.1.8-4.2L2 6.4l4.2-.5z",
  play: "M4.5 2.8v10.4L13 8z",
  stop: "M4 4h8v8H4z",
  close: "M4 4l8 8M12 4l-8 8",
  theme: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.8 4.8 0 0 0 7 7z",
  help: "M5.8 5.8a2.2 2.2 0 1 1 3.3 2c-.7.4-1.1.9-1.1 1.8M8 12.3v.2",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
};

export function Icon({
  name,
  filled = false,
}: {
  name: keyof typeof ICON_PATHS;
  filled?: boolean;
}) {
  return (
    <svg
      class="icon"
      viewBox="0 0 16 16"
      aria-hidden="true"
      fill={filled ? "currentColor" : "none"}
    >
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}
