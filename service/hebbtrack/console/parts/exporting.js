// Saving an export as a file.

import { button } from "./controls.js";
import { h } from "./dom.js";

const FORMATS = { csv: ["CSV", "csv"], jsonl: ["JSON Lines", "jsonl"], mot: ["MOTChallenge", "txt"] };
const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel reads UTF-8 in the machine's own code page
const KEEP_MS = 60_000; // for the browser to copy the file out

/** A link could not carry the token, so the file is fetched first. `query()` gives the export's parameters. */
export function exportButton(api, name, format, query, label = FORMATS[format][0]) {
  async function save() {
    const file = await api.blob("export", { ...query(), format });
    const href = URL.createObjectURL(format === "csv" ? new Blob([BYTE_ORDER_MARK, file], { type: file.type }) : file);
    h("a", { href, download: `${name}.${FORMATS[format][1]}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  }
  return button(label, save, { symbol: "download" });
}
