// Random repositories, each with one destructive command that really runs. `UNDO_ROUNDS=20` tries twenty times as many.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { Project } from "./support.ts";

const ROUNDS = Number(Deno.env.get("UNDO_ROUNDS") ?? 1);
const FOLDERS = ["", "a/", "a/", "a/deep/", "b/", "b/sp ace/"];
const NAMES = [
  "x.txt",
  "y.txt",
  "z.log",
  "-rf",
  ".hidden",
  "né 日本.txt",
  "new\nline",
  "q\"u'o\\te",
  "st*r[1].txt",
  "\ufeffmark",
];

/** Each says what happens to a file, in the steps that `build` goes through. */
const FATES = {
  clean: { first: true },
  edited: { first: true, now: true },
  staged: { first: true, stage: true },
  stagedAndEdited: { first: true, stage: true, now: true },
  stagedAndDeleted: { stage: true, gone: true },
  deleted: { first: true, gone: true },
  changedInLastCommit: { first: true, second: true },
  addedInLastCommit: { second: true, now: true },
  untrackedInLastCommit: { first: true, untracks: true, now: true },
  added: { stage: true },
  intended: { now: true, intends: true },
  untracked: { now: true },
  link: { link: true },
  emptyFolder: { folder: true },
};

const COMMANDS = [
  "rm -rf a b",
  "rm -r -- a/* b/.h*",
  "find . -name '*.txt' -delete",
  "find a -type f -size +0 -delete",
  "mv a moved",
  "mv a/kept.txt b/kept.txt",
  "cp -r a/. b",
  "echo gone > a/kept.txt; : > b/kept.txt",
  "git reset --hard",
  "git reset --hard HEAD~",
  "git checkout -- .",
  "git checkout HEAD~ -- a",
  "git checkout -f other",
  "git show HEAD:a/kept.txt > a/kept.txt",
  "git diff --binary | git apply -R",
  "git restore --staged --worktree --source=other .",
  "git clean -fd",
  "git clean -fdx a",
  "git reset -q && git checkout . && git clean -fd",
  "git add -A && git reset --hard",
  "git rm -rf a",
  "git stash drop",
  "git stash clear && git branch -D other",
];

const files = fc.uniqueArray(
  fc.record({
    path: fc.tuple(fc.constantFrom(...FOLDERS), fc.constantFrom(...NAMES)).map((parts) => parts.join("")),
    fate: fc.constantFrom(...Object.keys(FATES)),
    content: fc.uint8Array({ maxLength: 40 }),
    mode: fc.constantFrom(0o644, 0o600, 0o755, 0o444),
  }),
  { selector: ({ path }) => path, minLength: 8, maxLength: 24 },
);

const ALWAYS = [["a/kept.txt", "edited"], ["b/kept.txt", "untracked"], ["a/loose.txt", "untracked"]]
  .map(([path, fate]) => ({ path, fate, content: new Uint8Array(), mode: 0o644 }));

function build(project, given) {
  const having = (step) => [...given, ...ALWAYS].filter(({ fate }) => FATES[fate][step]);
  const write = (step) =>
    having(step).forEach(({ path, content }) =>
      project.put(path, new Uint8Array([...new TextEncoder().encode(step + path), ...content]))
    );
  const git = (command, step) => {
    project.put("../paths", having(step).map(({ path }) => `${path}\0`).join(""));
    if (having(step).length > 0) {
      project.sh(`git --literal-pathspecs ${command} --pathspec-from-file=../paths --pathspec-file-nul`);
    }
  };
  project.put(".gitignore", "*.log\n");
  write("first");
  project.sh(
    "git add -Af && git commit -qm One && git checkout -qb other && echo other | tee a/kept.txt > a/loose.txt && " +
      "git add -A && git commit -qm Other && git checkout -q feature && " +
      "for n in 1 2; do echo $n >> README.md && git stash -q; done",
  );
  write("second");
  project.sh("git add -Af");
  git("rm -q", "untracks");
  project.sh("git commit -qm Two --allow-empty");
  write("stage");
  git("add -f", "stage");
  write("now");
  git("add -Nf", "intends");
  for (const { path, mode } of having("now")) fs.chmodSync(project.path(path), mode);
  for (const { path } of having("gone")) fs.rmSync(project.path(path));
  for (const { path } of having("folder")) fs.mkdirSync(project.path(path), { recursive: true, mode: 0o750 });
  for (const { path } of having("link")) {
    fs.mkdirSync(dirname(project.path(path)), { recursive: true });
    fs.symlinkSync("../nowhere", project.path(path));
  }
}

for (const [at, command] of COMMANDS.entries()) {
  Deno.test(`undo leaves the tree, index, refs and stashes as they were before: ${command}`, () =>
    fc.assert(
      fc.asyncProperty(files, async (given) => {
        using project = new Project();
        build(project, given);
        const { note } = await project.roundTrip(command);
        assert.match(note.id, /^[\da-f]{8}$/);
      }),
      { seed: 7000 + at, numRuns: ROUNDS, endOnFailure: true, unbiased: true },
    ));
}
