import assert from "node:assert/strict";
import { Scratch } from "../../tests/support/scratch.ts";
import { isUnder } from "./git_takes.ts";

Deno.test("paths that differ from a folder in case cost one listing between them, not one each", () => {
  using scratch = new Scratch();
  const paths = Array.from({ length: 50 }, (_, at) => scratch.put(`DOCS/${at}.md`));
  const { readDirSync } = Deno;
  let listings = 0;
  Deno.readDirSync = (folder) => (listings++, readDirSync(folder));
  try {
    for (const path of paths) isUnder(path, scratch.path("docs"));
  } finally {
    Deno.readDirSync = readDirSync;
  }
  assert.equal(listings, 1);
});
