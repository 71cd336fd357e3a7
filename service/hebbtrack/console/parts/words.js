// Ids, times and numbers, as people read them.

export const shortId = (id) => id.slice(0, 4);
export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const clock = (time) => new Date(time).toLocaleTimeString();
export const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

/** With the day only if that is not today. */
export function when(time) {
  const date = new Date(time);
  if (date.toDateString() === new Date().toDateString()) return clock(date);
  return date.toLocaleString([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}

export function duration(seconds) {
  const [whole, minutes] = [Math.round(seconds), Math.round(seconds / 60)];
  if (whole < 120) return `${whole} s`;
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** One of the service's messages, less the place in the request that it names. */
export function sentence(message) {
  const text = message.replaceAll(/(^|; )(body|query)\./g, "$1").replace(/^url /, "the address ");
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}

/** A camera's error starts with its address, which the reader knows. */
export const cause = (error) => sentence(error.replace(/^\w+:\/\/\S*: /, ""));

/** `line` is a shape. */
export const directionName = (line, direction) => line[direction] || direction;
