/** POSIX paths as text. `node:path` would do, but loading it costs the hook more than all of its own work. */

export function normalize(path: string): string {
  const kept: string[] = [];
  for (const segment of path.split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== "" && segment !== ".") kept.push(segment);
  }
  return "/" + kept.join("/");
}

/** Leaves `..` in place, because what it means depends on the links before it. */
export function join(folder: string, path: string): string {
  return path.startsWith("/") ? path : folder.endsWith("/") ? folder + path : `${folder}/${path}`;
}

export function expandTilde(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? home + path.slice(1) : path;
}

export function dirname(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 1));
}

export function basename(path: string): string {
  let end = path.length;
  while (end > 1 && path[end - 1] === "/") end--;
  return path.slice(path.lastIndexOf("/", end - 1) + 1, end);
}

/** Whether `path` is `folder` or lies under it, by whole segments. */
export function isWithin(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || folder === "/" || path[folder.length] === "/");
}

/** One form for all the spellings that macOS takes for the same name: either case, and accents composed or not. */
export function folded(path: string): string {
  return (isAscii(path) ? path : path.normalize()).toLowerCase();
}

export function isAscii(text: string): boolean {
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) > 0x7f) return false;
  return true;
}

export function inOtherCase(name: string): string {
  return name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
}

/** `path` as seen from `folder` if it lies there, else unchanged. */
export function shorten(path: string, folder: string | undefined): string {
  return folder !== undefined && folder !== "/" && isWithin(path, folder) ? path.slice(folder.length + 1) || "." : path;
}

/** The path and each folder above it, nearest first. */
export function ancestry(path: string): string[] {
  const paths = [path];
  while (path !== "/" && path.startsWith("/")) paths.push(path = dirname(path));
  return paths;
}
