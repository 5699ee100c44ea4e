// Calls of every function. compare-templates.ts has the data that they read.

const list = (text: string) => text.trim().split(/\s*(?:\n|;;)\s*/);

/** Each function with each list of arguments. */
const each = (names: string, argumentLists: string | string[]): string[] =>
  names.split(" ").flatMap((name) =>
    [argumentLists]
      .flat()
      .flatMap(list)
      .map((rest) => `${name} ${rest}`),
  );

const VALUES = `.text ;; .blank ;; .none ;; .yes ;; .no ;; .zero ;; .count ;; .long ;; .ratio ;; .million ;; .small ;; .words
  .mixed ;; .nothing ;; .bare ;; .map ;; .people ;; (add 1 2) ;; (splitList "," "a,b") ;; (split "," "a,b") ;; (until 2)
  (concat) ;; -1.5 ;; 1e21 ;; 123456789.0 ;; (semver "v1.2.3-a+b") ;; (toDate "2006-01-02" "2024-02-29")`;
const NUMBERS = `"12" ;; "-0x1F" ;; "010" ;; "08" ;; "1_000" ;; "3.0" ;; "3.7" ;; "1e3" ;; " 1" ;; "+5" ;; "x" ;; ".5" ;; 2.5 ;; -2.5 ;; .long
  .none ;; .yes ;; .words ;; "99999999999999999999" ;; (add 4 4)`;
const TEXTS = String.raw`.text ;; "" ;; "  a b\tc\n" ;; "firstName" ;; "HTTPServer" ;; "NoHTTPS" ;; "GO_PATH" ;; "go-path_x y" ;; "http2xx"
  "HTTP20xOK" ;; "Duration2m3s" ;; "Bld4Floor3rd" ;; "_a__b_" ;; "a.b/c'd" ;; "v1.2-rc3" ;; "2Fast4U" ;; "éA Ñu ß" ;; "<a href=\"x\">&'+=~"`;
const PATHS = `"" ;; "/" ;; "a" ;; "a/b.tar.gz" ;; "/a/b/" ;; "a//b/../../../c/." ;; ".hidden" ;; "a.b/c" ;; "/../a"`;
const LISTS = `.words ;; .mixed ;; .nothing ;; (splitList "," "b,a") ;; (list 1 (add 0 1) 1.0 .map .map)`;
const YAML_TEXTS = String.raw`"a: b" ;; "a:b" ;; "a #b" ;; "#a" ;; "- a" ;; "-a" ;; "-" ;; "? a" ;; "a:" ;; " a" ;; "a " ;; "it's" ;; "'a'" ;; "\"a\""
  "yes" ;; "y" ;; "Off" ;; "true" ;; "null" ;; "~" ;; "1" ;; "1.0" ;; "1.2.3" ;; "0755" ;; "089" ;; "1e3" ;; "12e4567" ;; "0x1F" ;; "1_000" ;; ".5" ;; ".inf" ;; "1:30"
  "2020-01-01" ;; "2020-01-01T10:00:00Z" ;; "2020-13-01" ;; "<<" ;; "=" ;; "*a" ;; "{{ a }}" ;; "a,b[c]" ;; "@a" ;; "%a" ;; "---" ;; "a\\b" ;; "a\tb"
  "a\nb" ;; "a\nb\n" ;; "a\n\n" ;; "\n" ;; "\na" ;; " a\nb" ;; "a \nb" ;; "a\n b\n\nc" ;; "a\n\tb" ;; "\ta\nb" ;; "a\r\nb" ;; "a\nb " ;; "\x01\x7f" ;; "é日" ;; "😀" ;; "a\u00a0b" ;; "\u00a0\x01"
  (repeat 40 "word ") ;; (repeat 130 "k")`;
const MERGED = list(
  `.none ;; "" ;; "s" ;; 0 ;; false ;; true ;; (list) ;; (list 1) ;; (dict) ;; (dict "a" 1 "b" "") ;; (dict "a" 2 "b" 2 "c" .none)`,
);
const VERSIONS = `"0.0.0" "0.0.3" "0.2.5" "1.2.0" "1.2.3" "v1.2.9" "1.3" "2" "1.2.3-rc.1" "1.3.0-eks-1" "1.2.3+b"`;
const CONSTRAINTS = ["", "=", "!=", ">", "<", ">=", "<=", "~", "~>", "^", "=>", "=< "]
  .flatMap((operator) =>
    "1.2.3 1.2 1 1.x 1.2.* * 0 0.0 0.0.0 0.0.3 0.2 v1.2-0 1.2.3-rc.0".split(" ").map((version) => operator + version),
  )
  .concat([">=1.2, <2", ">= 1.2 < 1.3 || 0.x", "1.2 - 1.3", ">=1.0-0 <2"]);

export const CALLS: string[] = [
  ...each(
    "print println toString quote squote cat toStrings sortAlpha typeOf kindOf empty not html js urlquery",
    VALUES,
  ),
  ...each("toJson mustToJson toRawJson mustToRawJson toPrettyJson mustToPrettyJson toYaml", VALUES),
  ...each(
    "default",
    list(VALUES).map((value) => `"d" ${value}`),
  ),
  ...each(
    "join",
    list(VALUES).map((value) => `"-" ${value}`),
  ),
  ...each(
    "print println quote squote cat coalesce all any and or list tuple",
    `1 2 "a" .none "b" 2.5 ;; "" 0 ;; "a" 1 ;; nil`,
  ),
  ...each("int int64 float64 add1 add1f floor ceil toDecimal", NUMBERS),
  ...each("atoi", `"12" ;; "-7" ;; "0x1" ;; "1.5" ;; "010" ;; "99999999999999999999"`),
  ...each(
    "add sub mul div mod max biggest min addf subf mulf divf maxf minf",
    `7 2 ;; -7 2 ;; "9" 2.9 ;; .long 11 ;; 0.1 3`,
  ),
  ...each("add mul max min addf subf mulf divf", `1 2 3 ;; 0.1 1.2 "3.3" ;; 5`),
  ...each("round", `2.5 0 ;; -2.5 0 ;; -2.4 0 ;; 1.005 2 ;; 123.555 1 0.6 ;; "1250" -2`),
  ...each("until", `3 ;; 0 ;; -2`),
  ...each("untilStep seq", `0 10 3 ;; 10 0 -4 ;; 0 3 10 ;; 10 -3 0 ;; 1 1 1 ;; 0 5 0 ;; 5 0 1 ;; 1 -1 5`),
  ...each("seq", `3 ;; 0 ;; -1 ;; 2 4 ;; 4 2 ;; 1 2 3 4`),

  ...each(
    "upper lower title untitle swapcase camelcase snakecase kebabcase trim len quote toJson toRawJson regexQuoteMeta",
    TEXTS,
  ),
  ...each("b64enc b32enc sha1sum sha256sum sha512sum adler32sum html js urlquery", TEXTS),
  ...each("nospace initials", `"" ;; " ab  cd\\tef\\n" ;; .word`),
  ...each("quote", String.raw`"\a\b\f\v\x00\x7f\xff" ;; "\u00a0\u200b\U0001F600\ufffd" ;; "\101\\"`),
  ...each("b64dec", `"aGk=" ;; "" ;; "aG\\nk=" ;; "/wCA"`),
  ...each("b32dec", `"NBUQ====" ;; ""`),
  ...each(
    "trunc abbrev wrap",
    [-99, -3, 0, 3, 4, 8, 9, 99].map((count) => `${count} "a bcd  efghijklm n"`),
  ),
  ...each("trunc", `9 .text`),
  ...each(
    "wrapWith",
    [0, 3, 5].map((count) => `${count} "|" "a bcd  efghijklm n"`),
  ),
  ...each(
    "abbrevboth",
    ["0 5", "5 10", "2 7", "9 8", "20 9", "5 6"].map((pair) => `${pair} "abcdefghijklmnopq"`),
  ),
  ...each(
    "substr",
    ["0 2", "1 99", "-1 2", "1 -1", "3 3"].map((pair) => `${pair} .word`),
  ),
  ...each("indent nindent repeat", `2 "a\\n\\nb\\n" ;; 0 "a" ;; 3 ""`),
  ...each(
    "contains hasPrefix hasSuffix trimPrefix trimSuffix trimAll trimall splitList split",
    `"a" "aba" ;; "" "aö" ;; "ab" "baab" ;; "x" "" ;; "ö" "öäö"`,
  ),
  ...each(
    "splitn",
    [-1, 0, 1, 2, 9].map((count) => `"," ${count} "a,b,c"`),
  ),
  ...each("replace", `"a" "$&" "aba" ;; "" "-" "aö" ;; "" "-" "" ;; "aa" "" "aaa"`),
  ...each("plural", `"one" "many" 1 ;; "one" "many" 0`),
  ...each("base dir ext clean isAbs osBase osDir osExt osClean osIsAbs", PATHS),

  ...each(
    "first last rest initial reverse compact uniq mustFirst mustLast mustRest mustInitial mustReverse mustCompact mustUniq",
    LISTS,
  ).map((call) => `${call} | toJson`),
  ...each(
    "append push prepend without slice mustAppend mustPush mustPrepend mustWithout mustSlice",
    list(LISTS).map((items) => `${items} 1`),
  ).map((call) => `${call} | toJson`),
  ...each("has mustHas", [
    `"a" .words`,
    `1 .mixed`,
    `(add 0 1) .mixed`,
    `(list 2) .mixed`,
    `(dict "k" "v") .mixed`,
    `1 .none`,
  ]),
  ...each("chunk mustChunk", `3 .words ;; 2 .words ;; 2 .nothing`),
  ...list(`concat .words .mixed .nothing ;; slice .words 1 3 ;; slice .words ;; index .people 1 "name" ;; index .map "absent" ;; index .word 1 ;; index .map
    index (split "," "a") "_9" ;; len .map ;; len .mixed ;; hello ;; ternary 1 2 true ;; ternary 1 2 false ;; required "m" 0 ;; default 1
    typeIs "int" .count ;; typeIs "int" (add 1 1) ;; typeIsLike "semver.Version" (semver "1") ;; kindIs "invalid" .none
    deepEqual .map (deepCopy .map) ;; deepEqual 1 1.0 ;; deepEqual (list "a") (splitList "," "a")`),
  ...each("eq ne lt le gt ge", `1 2 ;; 2 (add 1 1) ;; "a" "B" ;; 1.5 1.5 ;; "é" "z"`),
  ...each("eq", `1 2 1 ;; true false ;; .none nil ;; .none "a" ;; 1 .none ;; .map nil`),

  ...list(`dict "a" 1 2 3 "odd" ;; hasKey .map "none" ;; hasKey .map "z" ;; keys .map .map | sortAlpha ;; values .map | sortAlpha ;; pluck "a" .map .bare .map
    pick .map "a" "none" "z" ;; omit .map "a" "z" ;; sprigGet .map "z" ;; sprigGet .map "a" ;; set .map "n" 1 ;; unset .map "a" | len
    dig "inner" "x" 0 .map ;; dig "z" "x" "d" .map ;; dig "none" "d" .map ;; setValueAtPath "inner.z" 1 .map
    get "inner.x" .map ;; get "inner.z" "d" .map ;; get "none" "d" .map ;; get "" .map ;; getOrNil "z.z" .map ;; getOrNil "a.z" .map ;; getOrNil "inner" .map`),
  ...each(
    "merge mergeOverwrite",
    MERGED.flatMap((own) => MERGED.map((other) => `(dict "k" ${own}) (dict "k" ${other} "new" ${other}) | toJson`)),
  ),
  ...each("deepCopy mustDeepCopy", `.map ;; .mixed ;; 1`),
  ...each("mustMerge mustMergeOverwrite", `(dict) .map (dict "a" 5 "inner" (dict "y" 1))`),

  ...list(YAML_TEXTS).flatMap((text) => [
    `toYaml ${text}`,
    `toYaml (dict "m" (dict ${text} (list ${text} (dict "k" ${text} "z" 1))))`,
  ]),
  `toYaml (dict "a10" 1 "a2" 1 "A" 1 "a" 1 "_" 1 "a-b" 1 "ab" 1 "a01" 1 "a1" 1 "10" 1 "9" 1 "1a" 1 "a.b" 1 "a1b" 1 "a100" 1 "a19" 1)`,
  `toYaml (list (list 1 (list)) (list (dict "a" (list (dict)))))`,
  ...each(
    "fromYaml",
    String.raw`"" ;; "a: [1, 2.0, yes, 0644, ~, 1234567890123456789, 1_0.5]" ;; "- a: x" ;; "text" ;; "a: &x {b: 1}\nc: {<<: *x}"`,
  ).map((call) => `${call} | printf "%s"`),
  ...each("fromJson mustFromJson", String.raw`"{\"a\":[1,12345678,null,\"é\"]}" ;; "1.5"`),
  `fromJson "{"`,

  ...each(
    "regexMatch mustRegexMatch regexFind mustRegexFind",
    String.raw`"[a-z]+" .text ;; "^\\pL+$" "wörld" ;; "(?i)B" .word ;; "x*" .word ;; "[[:digit:]]" .word`,
  ),
  ...each(
    "regexFindAll mustRegexFindAll regexSplit mustRegexSplit",
    ["a", "a*", "", "z", "$", "n|b"].flatMap((pattern) =>
      [-1, 0, 1, 2].map((count) => `"${pattern}" "abaanaö" ${count} | toJson`),
    ),
  ),
  ...each("regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral", [
    '"a(x*)b" "-ab-axxb-" "${1}W$1W$$ $2 $"',
    '"(?P<n>.)c" .word "$n$0"',
    '"x*" "axö😀" "-"',
  ]),

  ...CONSTRAINTS.map((constraint) => `range list ${VERSIONS} }}{{ semverCompare "${constraint}" . }} {{ end`),
  ...each("semver", `"v1.2.3-rc.1+b" ;; "1.2"`).map(
    (call) =>
      `with ${call} }}{{ list . .Major .Minor .Patch .Prerelease .Metadata .Original .IncPatch .IncMinor .IncMajor (.Compare (semver "1.2.0")) (.LessThan .) (.Equal .) }}{{ end`,
  ),
  ...each(
    "urlParse",
    `"HTTPS://u%40:p:w@Host:443/a%20b/../?q=1&r#f%21" ;; "mailto:a@b" ;; "/a/b" ;; "host/path" ;; "http://[::1]:80" ;; "host:80" ;; "file:///a" ;; ""`,
  ).flatMap((call) => [call, `${call} | urlJoin`]),
  `urlJoin (dict "scheme" "http" "host" "h" "path" "a b?é" "fragment" "x y")`,

  ...each("duration", `"95" ;; "0" ;; "-3600" ;; (int64 90061) ;; 5`),
  ...each("durationRound", `"2h10m5s" ;; "1h" ;; "-1.5m" ;; "9000h" ;; "800h" ;; "5ms" ;; "x" ;; (int64 3000000000)`),
  ...each(
    "date",
    ["2006-01-02T15:04:05Z07:00", "Monday Mon January Jan _2 002 06 3:4:5PM pm .000 .999 MST -07 -0700 Month"].map(
      (layout) => `"${layout}" 1709164805`,
    ),
  ),
  ...each(
    "dateInZone date_in_zone",
    `"2006-01-02 15:04 -07:00" 1720000000 "Asia/Kolkata" ;; "15 Z0700" 0 "America/New_York"`,
  ),
  ...each(
    "toDate mustToDate",
    `"2006-01-02T15:04:05Z07:00" "2024-02-29T23:01:02+02:00" ;; "Jan 2, 06 3:04PM" "Dec 31, 99 12:30AM"`,
  ).flatMap((call) => [call, `${call} | unixEpoch`, `${call} | htmlDate`]),
  ...each("dateModify mustDateModify date_modify must_date_modify", `"-1.5h" (toDate "2006" "2020")`),
  `htmlDateInZone 0 "America/New_York"`,

  ...["maximum", "long", "medium", "short", "basic", "pin"].map(
    (type) =>
      `range until ${type === "long" ? 12 : 2} }}{{ derivePassword 1 "${type}" "secret" "me" (print "site" .) }} {{ end`,
  ),
  `decryptAES "secretkey" "30tEfhuJSVRhpG97XCuWgz2okj7L8vQ1s6V9zVUPeDQ="`,
  ...list(`readFile "files/a.txt" ;; readFile "files/b.bin" ;; readDir "./files/" ;; isFile "files" ;; isFile "files/a.txt" ;; isDir "files" ;; isDir "absent"
    range readDirEntries "files" }}{{ .Name }}:{{ .IsDir }} {{ end ;; include "twice" .word ;; tpl "{{ .a }}{{ include \\"greet\\" 1 }}" .map
    env "UNSET" ;; expandenv "a$UNSET.\${UNSET}b $ $1x"`),

  ...[
    "v",
    "s",
    "d",
    "q",
    "5v",
    "-6s",
    "05d",
    "+d",
    ".2f",
    "8.3f",
    "+08.1f",
    "e",
    "g",
    ".3g",
    ".2s",
    "t",
    "T",
    "c",
    "U",
    "o",
    ".3d",
    "% d",
  ].flatMap((verb) =>
    list(`.text ;; .none ;; .yes ;; 42 ;; -7 ;; .ratio ;; .million ;; 0.125 ;; .mixed ;; .map`).map(
      (value) => `printf "%${verb}|" ${value}`,
    ),
  ),
  ...each(
    "printf",
    `"%x %X %#x %b %04x % x %#o" 255 "hé" 255 5 10 "ab" 8 ;; "%d %d" 1 ;; "%d" 1 "a" nil ;; "%[2]s %[1]s %s" "a" "b" ;; "%[3]s" 1 ;; "100%" ;; "%*d|%.*f" 4 1 0 2.5 ;; "%+q %z" "é" 1`,
  ),
];

/** Both must refuse these. */
export const BAD_CALLS = list(String.raw`
  fail "no" ;; required "m" "" ;; required "m" .none ;; requiredEnv "UNSET" ;; upper 1 ;; upper .none ;; upper ;; upper "a" "b" ;; indent (add 1 1) "a"
  repeat -1 "a" ;; ternary 1 2 "" ;; div 1 0 ;; mod 1 0 ;; divf 1 0 ;; eq 1 "1" ;; eq 1 1.0 ;; eq .words .words ;; lt true false ;; len 1 ;; len .none
  index .words 9 ;; index .map 1 ;; index .map "z" "z" ;; slice .words 3 1 ;; slice "abc" 1 ;; substr 5 9 "abc" ;; first "a" ;; has 1 "a" ;; hasKey .words "a"
  get "z" .map ;; get "a.z" "d" .map ;; get "none.z" "d" .map ;; dig "a" "z" 0 .map ;; setValueAtPath "z.z" 1 .map ;; mustFromJson "{" ;; fromYaml "a: [" ;; fromYaml "a: 1\na: 2"
  regexFind "(" "a" ;; mustRegexMatch "(?=a)" "a" ;; semver "x" ;; semverCompare "?" "1" ;; semverCompare "" "1" ;; urlParse "http://a:b" ;; mustToDate "2006" "x"
  readFile "absent" ;; readFile "files" ;; readDir "absent" ;; include "absent" . ;; call .word ;; deepCopy .none`);
