import assert from "node:assert/strict";
import { Scratch } from "../support/scratch.ts";

async function assertVerdicts(scratch, expected, options = {}) {
  const input = Object.keys(expected).map((command) => JSON.stringify({ command })).join("\n");
  const lines = (await scratch.chitin(["evaluate", "--batch"], { input, ...options })).stdout.trimEnd().split("\n");
  const found = Object.keys(expected).map((command, at) => [command, JSON.parse(lines[at]).verdict]);
  assert.deepEqual(Object.fromEntries(found), expected);
}

Deno.test("a repository that the line makes is searched for secrets, by the .gitignore that it will have", async () => {
  using scratch = new Scratch();
  for (const name of ["open/config/.env", "hidden/.env", "none/a.js", "none/node_modules/x/.env"]) {
    scratch.put(`../${name}`);
  }
  scratch.put("../hidden/.gitignore", ".env\n");
  await assertVerdicts(scratch, {
    "cd ../open && git init && git add -A": "deny",
    "cd ../open && git init && echo .env > .gitignore && git add -A": "allow",
    "cd ../open && git init && printf 'dist\\n/config/\\n' >> .gitignore && git add .": "allow",
    "cd ../open && git init && echo /.env > .gitignore && git add -A": "deny",
    "cd ../open && git init && printf '.*\\n!.env\\n' > .gitignore && git add -A": "deny",
    "cd ../open && git init && git add -A && echo .env > .gitignore": "deny",
    "cd ../hidden && git init && git add -A && git commit -m First": "allow",
    "cd ../hidden && git init && git add -Af": "deny",
    "cd ../none && git init && git add -A": "allow",
    "mkdir fresh && cd fresh && git init && git add -A": "allow",
  });
});

Deno.test("a discard loses what the line has just staged, unstaged or popped, and what a commit's files replace", async () => {
  using scratch = new Scratch();
  scratch.sh(
    "git checkout -qb old && mkdir data && echo old > data/db && git add -Af && git commit -qm Old && git checkout -q feature",
  );
  scratch.put("data/db");
  scratch.put("new.txt");
  await assertVerdicts(scratch, {
    "git reset --hard": "allow",
    "git checkout -f main": "allow",
    "git add -A && git commit -m x && git reset --hard": "allow",
    "git add -A && git reset --hard": "ask",
    "git stash pop && git checkout .": "ask",
    "git reset --hard old": "ask",
    "git checkout old -- data": "ask",
    "git checkout old -- src": "allow",
  });
  scratch.sh("echo staged > README.md && git add README.md");
  await assertVerdicts(scratch, {
    "git checkout .": "allow",
    "git reset && git checkout .": "ask",
    "git restore --staged . && git restore README.md": "ask",
    "git reset --soft HEAD && git checkout .": "allow",
  });
});

Deno.test("putting git's own copy back over unsaved work is a discard, by any route", async () => {
  using scratch = new Scratch();
  scratch.put("src/app.js", "unsaved");
  await assertVerdicts(scratch, {
    "git show HEAD:src/app.js > src/app.js": "ask",
    "cd src && git cat-file -p :src/app.js | tee app.js": "ask",
    "git show main:src/app.js > /tmp/old.js && cp /tmp/old.js src/app.js": "ask",
    "git diff | git apply -R": "ask",
    "git diff HEAD src | patch -Rp1": "ask",
    "git archive HEAD | tar xf -": "ask",
    "git show HEAD:src/util.js > src/util.js": "allow",
    "git show HEAD:src/app.js > src/old.js": "allow",
    "git show HEAD:src/app.js >> src/app.js": "allow",
    "git stash && git show main:src/app.js > src/app.js": "allow",
    "git diff docs | git apply -R": "allow",
    "git diff | git apply -R --cached": "allow",
    "git diff > /tmp/kept.diff && git apply -R < /tmp/kept.diff": "allow",
    "git archive HEAD | (cd /tmp && tar x)": "allow",
  });
});

Deno.test("a diff in the line is judged by the files that it changes", async () => {
  using scratch = new Scratch();
  scratch.put("CLAUDE.md", "Never push to main.\n");
  const applies = (name, change) => `git apply <<'E'\n--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n${change}\nE`;
  await assertVerdicts(scratch, {
    [applies("src/app.js", "-text\n+rm -rf /")]: "allow",
    [applies("chitin.yaml", "+mode: monitor")]: "deny",
    [applies(".env", "-A=1\n+A=2")]: "ask",
    [applies("CLAUDE.md", "-Never push to main.")]: "ask",
    [applies("CLAUDE.md", " Never push to main.\n+Run the tests.")]: "allow",
    [applies(".env", "-A=1").replace("apply", "apply --check")]: "allow",
  });
});

Deno.test("a tool that makes a folder afresh loses what the folder holds", async () => {
  using scratch = new Scratch();
  for (const name of ["src/new.js", "env/pyvenv.cfg"]) scratch.put(name);
  await assertVerdicts(scratch, {
    "python3 -m venv --clear src": "ask",
    "uv venv -c src": "ask",
    "npm create -y vite@latest . -- --overwrite": "ask",
    "python3 -m venv --clear env": "allow",
    "virtualenv --clear ~/envs/absent": "allow",
    "python3 -m venv src": "allow",
    "pnpm create vite web --overwrite": "allow",
    "npm init -y": "allow",
  });
});

Deno.test("a secret that the line has loaded may be used, and not shown", async () => {
  using scratch = new Scratch();
  scratch.put(".env", "API_KEY=a");
  await assertVerdicts(scratch, {
    'source .env && echo "Key: $API_KEY"': "ask",
    "set -a; . ./.env; env": "ask",
    "export $(cat .env | xargs); printenv DB_PASSWORD": "ask",
    "source .env; env | sort | grep -i 'key\\|token'": "ask",
    'source .env; echo "${API_KEY:+set}${API_KEY:-unset}"': "ask",
    "TOKEN=$(gh auth token); echo $TOKEN": "ask",
    "echo $API_KEY": "allow",
    "source .env && echo $PORT $KEYBOARD ${#API_KEY} ${API_KEY:0:4} ${API_KEY:+set}": "allow",
    "source .env && echo $API_KEY | wc -c": "allow",
    "source .env && env | grep KEY | cut -d= -f1": "allow",
    "source .env && env | grep -c API_KEY; env | grep PORT": "allow",
    'source .env && curl -H "X-Key: $API_KEY" https://example.com': "allow",
    "source .env; TOKEN=test; echo $TOKEN": "allow",
    "source .env && env A=1 npm test": "allow",
  });
});

Deno.test("an edit through find is judged by the files that it picks out, and by where it reaches", async () => {
  using scratch = new Scratch();
  scratch.put("docs/CLAUDE.md", "Never push to main.\n");
  for (const name of [".claude/settings.json", ".github/a.yml", "chitin.yaml", "../notes/a.txt"]) {
    scratch.put(name, "{}");
  }
  await assertVerdicts(scratch, {
    "find . -name CLAUDE.md | xargs sed -i /Never/d": "ask",
    "find . -name settings.json -exec sed -i s/a/b/ {} +": "deny",
    "find .claude -type f -size +0 -exec sed -i s/a/b/ {} +": "deny",
    "find ../notes -name '*.txt' -exec sed -i s/a/b/ {} +": "ask",
    "find . -name CLAUDE.md -exec sed -i s/Run/Start/ {} +": "allow",
    "find . -type f -exec sed -i s/a/b/ {} +": "allow",
    "find .github -name '*.yml' -exec sed -i s/a/b/ {} +": "allow",
    "find ../absent -name '*.txt' -exec sed -i s/a/b/ {} +": "allow",
  });
});

Deno.test("TMPDIR counts only if a whole part of its real path is named like a temp folder", async () => {
  using scratch = new Scratch();
  const cases = {
    "/srv/tmp": "allow",
    "/srv/work/_temp/a": "allow",
    "/srv/templates": "deny",
    "/srv/t/x": "deny",
    "/tmp/../srv/x": "deny",
  };
  await Promise.all(
    Object.entries(cases).map(([TMPDIR, verdict]) =>
      assertVerdicts(scratch, { [`rm ${TMPDIR}/file`]: verdict }, { env: { TMPDIR } })
    ),
  );
});
