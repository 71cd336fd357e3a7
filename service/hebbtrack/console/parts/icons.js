// Line icons on a grid of 24.

import { svg } from "./dom.js";

const PATHS = {
  live: "M3 5h18v12H3zM8 21h8M10.5 8.5v5l4-2.5z",
  counts: "M5 20v-8M12 20V4M19 20V9",
  tracks: "M12 4a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M5 20a7 6 0 0 1 14 0",
  cameras: "M3 7h12v10H3zM15 11l6-3v8l-6-3",
  theme: "M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  add: "M12 5v14M5 12h14",
  back: "M14 6l-6 6 6 6",
  draw: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  settings: "M4 8h8M18 8h2M4 16h2M12 16h8M15 5.5v5M9 13.5v5",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  remove: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4",
  swap: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  play: "M8 5v14l11-7z",
  pause: "M8 5v14M16 5v14",
  line: "M9 3v18M9 12h11M16 8l4 4-4 4",
  zone: "M6 5l14 2-2 13-14-3z",
  mask: "M4 4h16v16H4zM4 13l9-9M11 20l9-9M4 20L20 4",
  mark: "M12 3v5M12 16v5M3 12h5M16 12h5M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
