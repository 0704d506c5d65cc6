/** Where secret values stand in text. Every repetition is bounded or unambiguous, so time is linear. */

const NAME =
  String.raw`(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api|access|private|secret|auth|license|signing|` +
  String.raw`encryption|master)[_-]?key|_key|credentials?|auth|authorization|cookie)`;
/** NUL parts the words given to `maskWords`. */
const GAP = String.raw`[ \t\0]{1,8}`;
const QUOTED = String.raw`"(?:[^"\\\0]|\\.){0,4096}"|\$?'[^'\0]{0,4096}'`;
const BARE = String.raw`\\.|[^\s\0'"&;|)\\]`;
const VALUE = String.raw`((?<=\0)[^\0]+|(?:${QUOTED})(?:${QUOTED}|${BARE}){0,256}|(?:${BARE}){1,4096})`;
/** The rest of a word that began with a quote or a NUL. */
const REST = String.raw`((?:[^\0'"\n]|['"](?=[^\s;|&)])){1,4096})`;
const SAME_COMMAND = String.raw`[^\n;|&]{0,400}?`;

const NAMED = "pass pwd secret token key credential auth cookie";
const FED = "-stdin with-token chpasswd sudo";

/** What shows that a command takes a secret on its input. */
export const READS_SECRET = /--password-stdin|--with-token|\bchpasswd\b|\bsudo (?:-\w{1,8} ){0,4}-[a-zA-Z]{0,4}S/;

/**
 * A pattern comes with words of which the text must hold one, since compiling them all would cost the hook more
 * than judging the call. In a pattern, the first group stays and the second is the secret.
 */
type Pattern = [hints: string, source: string, flags?: "i"];

const WORD = String.raw`(?:(?<=\0)[^\0]{1,256}\0|(?<!\0)(?:${QUOTED}|[^\s\0'";|&<>]{1,256})[ \t]{1,8})`;
const USER = String.raw`["']?[^\s\0:%,/]{1,256}`;

/**
 * For a secret that only its program's own syntax marks. `lead` begins a word, and ends where the secret begins. A `*`
 * stands for the rest of a program's name.
 */
function givenTo(programs: string, lead: string): Pattern {
  const names = programs.replaceAll(" ", "|").replaceAll("*", String.raw`[\w-]{0,12}`);
  // `a.zip` is a file and `login.d` a folder, but `login.sh` and `mysql:8` take the program's flags.
  const afterProgram = String.raw`(?<=\b(?:${names})\b(?<!\.zip)(?!\.d\b)${SAME_COMMAND})`;
  const inQuotedWord = String.raw`(?<=(?:[ =]['"]|\0)[^\s\0'"]{1,300})`;
  return [
    programs.replaceAll("*", ""),
    String.raw`([ \0](?=['"]?${lead})${afterProgram}['"]?${lead})(${inQuotedWord}${REST}|${VALUE})`,
  ];
}

export const PATTERNS: Pattern[] = [
  ["-----begin", String.raw`(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)([^-]+)`],
  ["://", String.raw`(://[^\s\0/:@]{0,256}:)(?!\d+/)([^\s\0]{1,512}?)(?=@[^@\s\0]*(?:[\s\0/]|$))`],
  ["://", String.raw`(://)([\w-]{20,512})(?=@)`],
  [
    NAMED,
    String.raw`((?:authorization|cookie|x-[\w-]{0,40}(?:key|token|auth|secret)|api-?key|private-token)"?: ?"?` +
    String.raw`(?:(?:bearer|basic|token) )?)([^\n\0'"]+)`,
    "i",
  ],
  ["bearer", String.raw`(\bbearer )([\w.~+/=-]{12,})`, "i"],
  ["key= sig= signature=", String.raw`([?&](?:key|sig|signature|x-amz-signature)=)([^\s\0&'"]+)`, "i"],
  [NAMED, String.raw`(\0[\w.-]{0,60}?${NAME}=)([^\0]+)`, "i"],
  [NAMED, String.raw`((?<![^\s=])['"][\w.-]{0,60}?${NAME}=)(?!['"])${REST}`, "i"],
  [NAMED, String.raw`((?:^|[\n\0'"])[ \t]{0,16}[\w.-]{0,60}?${NAME}: )([^\s\0'"]+)(?=[\n\0'"]|$)`, "i"],
  [
    FED,
    String.raw`(\b(?:echo|printf)(?: -n| ['"]?%s['"]?)? )${VALUE}(?= ?\|${SAME_COMMAND}(?:${READS_SECRET.source}))`,
  ],
  [FED, String.raw`((?:${READS_SECRET.source})${SAME_COMMAND}<<< ?)${VALUE}`],
  [NAMED, String.raw`((?<!\bby|\bcom|\bold)${NAME}(?:_\w{1,20})?=|_key=)${VALUE}`, "i"],
  [NAMED, String.raw`(${NAME}\\?["']? ?[:=] ?\\?["'])([^"'\\\n\0]{1,4096})`, "i"],
  [NAMED, String.raw`((?<![\w-])--?(?:[a-z]{1,20}-){0,3}${NAME}${GAP})(?!-)${VALUE}`, "i"],
  [NAMED, String.raw`(\bconfig(?:ure)?${GAP}set${GAP}[^\s\0]{0,100}${NAME}${GAP})(?!-)${VALUE}`, "i"],
  ["identified password", String.raw`(\b(?:identified by|password) ')([^'\0]{1,512})`, "i"],
  ["curl", String.raw`(\bcurl\b${SAME_COMMAND}[ \0](?:-[a-zA-Z]{0,8}u|--user)(?:[ =]?['"]|\0)[^\s\0:]{0,256}:)${REST}`],
  ["curl", String.raw`(\bcurl\b${SAME_COMMAND}[ \0](?:-[a-zA-Z]{0,8}u|--user)[ \0=]?["']?[^\s\0:]{0,256}:)${VALUE}`],
  givenTo("mysql* mariadb*", "-p"),
  givenTo("sshpass login twine cypher-shell cqlsh rabbitmqadmin 7z* unrar unlock-keychain", "-p[ \0]?"),
  // In `docker run --name mongo -p 27017:27017` it is a pair of ports.
  givenTo("mongo*", String.raw`-p(?![ \0]\d{2,5}:\d{2,5}(?![^\s\0]))[ \0]?`),
  givenTo("sqlcmd bcp zip unzip ipmitool mosquitto_* ssh-keygen", "-P[ \0]?"),
  givenTo("redis-cli valkey-cli keydb-cli", `-a${GAP}`),
  givenTo("ldap* add-generic-password add-internet-password", `-w${GAP}`),
  givenTo("ssh-keygen", `-N${GAP}`),
  givenTo("openssl nuget", `-[kK]${GAP}`),
  givenTo("etcdctl", `--user[ \0=]${USER}:`),
  givenTo("smbclient rpcclient", `(?:-U|--user)[ \0=]?${USER}%`),
  givenTo("lftp", `-u${GAP}${USER},`),
  givenTo("sqlplus expdp impdp", String.raw`\w{1,128}/`),
  givenTo("htpasswd", String.raw`(?:-[a-zA-Z]{0,8}b[a-zA-Z]{0,8}${GAP})(?:${WORD}){1,6}(?![-<>]|\d>)`),
  givenTo("rabbitmqctl", `(?:add_user|change_password|authenticate_user)${GAP}${WORD}`),
  givenTo("vault cargo ngrok", `(?:login|add-authtoken)${GAP}(?:(?=-)${WORD}){0,8}(?!-|[a-z]{1,16}=)`),
  givenTo("openssl", "pass:"),
  givenTo("keytool jarsigner", `-(?:src|dest)?(?:store|key)pass${GAP}`),
  ["secret", String.raw`(\bsecret${GAP}set\b${SAME_COMMAND}[ \0](?:-b|--body)[ \0=])${VALUE}`],
  [
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- k_live_ k_test_ xox aiza npm_ hf_ pypi- akia asia eyj",
    String.raw`(^|[^\w-])((?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|AIza|pypi-|` +
    String.raw`(?:npm|hf)_(?=[a-zA-Z\d]{30}))[\w-]{16,}|A[KS]IA[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
  ],
];
