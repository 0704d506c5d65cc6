/** Hides secret values in text that is shown or stored. */
import { PATTERNS } from "./secrets/patterns.ts";
import { FED, READS_SECRET } from "./secrets/syntax.ts";

export const MASK = "[MASKED]";
const MAX_SEARCHED = 16_384;

const HINTS = PATTERNS.map(([hints]) => hints.split("|"));
const compiled: RegExp[] = [];
let anyHint: RegExp | undefined;
let calls = 0;

/** A reference such as `$TOKEN`, or a switch, gives nothing away, and hiding it would hide what the command does. */
function revealsNothing(value: string): boolean {
  const isReference = /^"?(?:\$(?:[{(]|[A-Z_][A-Z\d_]*"?$|$)|`|\{\w+\}$|%s)/.test(value);
  return isReference || /^["']?(?:true|false|none|null|[01(])?["',]?$/i.test(value) || value.includes(MASK);
}

/** One space between words, and no continued line, so that no pattern need know how a command is laid out. */
function plainly(text: string): string {
  // A quote inside single quotes is written '\'', which would hide where a value begins and ends.
  const joined = text.replaceAll(String.raw`'\''`, "'").replaceAll("\\\n", "");
  return joined.includes("  ") || joined.includes("\t") ? joined.replace(/(?<=\S)[ \t]+/g, " ") : joined;
}

export function readsSecret(command: string): boolean {
  const plain = plainly(command);
  return FED.split("|").some((hint) => plain.includes(hint)) && READS_SECRET.test(plain);
}

export function maskSecrets(text: string): string {
  const plain = plainly(text);
  const masked = maskPlain(plain);
  return masked === plain ? text : masked;
}

/** A path, an address or a plain word, as in `TOKEN_FILE=./a` or `PASSWORD=postgres`, also stands for harmless things. */
const isDistinct = (value: string) => value.length >= 8 && !/^[./~]|:\/\/|^[A-Z]?[a-z]+$/.test(value);

/** The longest come first, since one may hold another. */
function secretsIn(lines: readonly string[]): string[] {
  const found = new Set<string>();
  maskPlain(plainly(lines.map((line) => line.slice(0, MAX_SEARCHED)).join("\n").slice(0, 4 * MAX_SEARCHED)), found);
  return [...found].map((value) => value.replace(/^(["'])(.*)\1$/s, "$2")).filter(isDistinct)
    .sort((a, b) => b.length - a.length);
}

/**
 * For text that comes of one call, given its line and its commands as expanded. A secret that is marked in any of them
 * is hidden everywhere, since a variable can carry it to or from a place with no such mark.
 */
export function maskingFor(lines: readonly string[]): (text: string) => string {
  let secrets: string[] | undefined;
  return (text) => {
    secrets ??= secretsIn(lines);
    return maskSecrets(secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text));
  };
}

function maskPlain(text: string, found?: Set<string>): string {
  const lower = text.toLowerCase().replaceAll("\0", " ");
  // A process that masks much repays one pattern for all the hints; a hook does not.
  if (++calls > 1000 && !(anyHint ??= new RegExp(HINTS.flat().map(RegExp.escape).join("|"))).test(lower)) {
    return text;
  }
  for (let at = 0; at < PATTERNS.length; at++) {
    if (!HINTS[at]!.some((hint) => lower.includes(hint))) continue;
    const [, source, flags = ""] = PATTERNS[at]!;
    const pattern = compiled[at] ??= new RegExp(typeof source === "string" ? source : source(), `g${flags}`);
    text = text.replace(pattern, (whole, kept: string, value: string) => {
      if (revealsNothing(value)) return whole;
      found?.add(value);
      return kept + MASK;
    });
  }
  return text;
}

/** Masks a value by itself, or whole if its name marks it as secret. */
export function maskNamed(name: string, value: string, mask = maskSecrets): string {
  return mask(`\0${name}=${value}`).slice(name.length + 2);
}

/** Masks a command's words together, since a flag in one word can mark the next as secret. */
export function maskWords(words: readonly string[]): string[] {
  const masked = maskSecrets(words.map((word) => `\0${word}`).join("")).split("\0").slice(1);
  return masked.length === words.length ? masked : words.map(maskSecrets);
}
