"""Write a transcript of made-up secrets or of ordinary values, one case for each call.

usage: secret_cases.py secrets|ordinary TRANSCRIPT > EXPECTED

For `secrets`, EXPECTED has one line for each text that must go. For `ordinary` it has each call's
arguments, which must stay. Tokens are put together here, so that no file holds one.
"""
import base64
import json
import random
import string
import sys
import urllib.parse
from collections.abc import Callable, Iterator
from typing import Any

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"


def draw(size: int, alphabet: str = ALNUM) -> str:
    return "".join(random.choices(alphabet, k=size))


def draw_word() -> str:
    return "".join(draw(1, "bdfgklmnprstvz") + draw(1, "aeiou") for _ in range(4))


def b64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def pem(label: str, body: str) -> str:
    return "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n".format(label, body)


# A prefix, and the size and alphabet of what follows it.
TOKENS = [
    *((prefix, 36, ALNUM) for prefix in "ghp_ gho_ ghu_ ghs_ ghr_ npm_ npms_ api_org_ pnu_".split()),
    *((f"gl{use}-", 24, ALNUM) for use in "pat rt dt oas cbt ptt ft imt agent soat ffct rtr wt".split()),
    *((prefix, 16, UPPER) for prefix in "AKIA ASIA ABIA ACCA".split()),
    *((f"do{use}_v1_", 64, HEX) for use in "por"),
    *((f"$2{minor}$12$", 53, ALNUM) for minor in "aby"),
    *((prefix, 48, ALNUM) for prefix in """
        github_pat_ ATATT lin_api_ ntn_ figd_ ya29. 1//0 GOCSPX- HRKU- sb_secret_ pscale_pw_
        tskey-auth- hvs. hvb. dp.st.dev. sk-ant-api03- sk-proj- sk- sk-or-v1- hf_ gsk_ xai- pplx-
        lsv2_pt_ pcsk_ tvly- pypi-AgE dckr_pat_ xoxb-1234567890- xapp-1- sk_live_ rk_test_ whsec_
        sq0atp- sntryu_ glsa_ glc_ bedrock-api-key- $argon2id$v=19$ 1234567890:AA
        GR1348941 BBDC- sgp_ bkua_ CFPAT- apify_api_ AQ.Ab8R hvr. mdb_sa_sk_ hf_oauth_ rkcs_test_
        sntrya_ phx_ dp.scim. $5$salt$ $7$CU..../....salt$ pbkdf2_sha256$600000$salt$
        https://hooks.slack.com/services/T01/B02/ https://discord.com/api/webhooks/123/
        https://a.webhook.office.com/webhookb2/""".split()),
    *((prefix, 110, ALNUM) for prefix in """
        fm1r_ CCIPAT_ nvapi- eyJrIjoi 00D5g000004AbCd! SCRAM-SHA-256$4096:
        ABSK fm2_ ops_eyJ AKCp xkeysib- $6$salt$ $y$j9T$ abcdefghijklmn.atlasv1.""".split()),
    ("AIza", 35, ALNUM), ("LTAI", 20, ALNUM), ("fo1_", 43, ALNUM), ("sha256~", 43, ALNUM),
    ("secret_", 43, ALNUM), ("r8_", 37, ALNUM), ("sbp_", 40, HEX), ("dapi", 32, HEX),
    ("pul-", 40, HEX), ("rubygems_", 48, HEX), ("key-", 32, HEX), ("shpat_", 32, HEX),
    ("NRAK-", 27, UPPER), ("AGE-SECRET-KEY-1", 58, UPPER), (f"PMAK-{'1' * 24}-", 34, HEX),
    (f"SG.{'a' * 22}.", 43, ALNUM), (f"pat{'a' * 14}.", 64, HEX),
    (f"dt0c01.{'A' * 24}.", 64, UPPER), ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", 43, ALNUM),
    (f"AKIA{'A' * 16},", 40, ALNUM), ("sbp_oauth_", 40, HEX), ("squ_", 40, HEX), ("cio", 32, ALNUM),
    ("oy2", 43, HEX), ("cmVmd", 59, ALNUM), ("pat-na1-", 36, HEX), ("$1$salt$", 22, ALNUM),
    ("$apr1$salt$", 22, ALNUM), ("abc8Q~", 34, ALNUM),
]

# Text in which § is a secret only because of what stands around it.
TEXTS = """
DB_PASSWORD=§ make|export PGPASSWORD='§'|GITHUB_TOKEN="§"|MYSQL_PWD=§|OPENAI_KEY=§|DB_PASS=§
SECRET_KEY_BASE=§|API_KEY_STAGING=§|password: §|  client_secret: "§"|aws_secret_access_key = §
spring.datasource.password=§|-Djavax.net.ssl.keyStorePassword=§|//r.example/:_authToken=§
Server=db;User Id=sa;Password=§;Encrypt=true|AccountName=a;AccountKey=§;EndpointSuffix=x
<password>§</password>|<add key="Password" value="§" />|{'api_key': '§', 'n': 1}|'secret' => '§'
token := "§"|config["password"] = "§"|**Password:** §|the password is §.|API key: §
machine h login me password §|ALTER USER a PASSWORD '§';|CREATE USER a IDENTIFIED BY '§'
Authorization: Bearer §|authorization: token §|Proxy-Authorization: Basic §|use Bearer § here
Authorization: Digest username="a", response="§"|X-Api-Key: §|PRIVATE-TOKEN: §
Cookie: theme=dark; sid=§; a=b|Set-Cookie: sid=§; Path=/|curl -H 'Cookie: s=§' h
deploy --api-key § now|deploy --token=§|deploy --password "§"|keytool -storepass §
curl -s -u me:§ h|curl --user 'me:§' h|curl -u §: h|mysql -u root -p§ shop|mysql -p'§'
sshpass -p § ssh h|docker login -u me -p § r|redis-cli -a § ping|['mysql', '-p§']
['deploy', '--api-key', '§']|aws configure set aws_secret_access_key §
postgres://app:§@db/shop|redis://:§@cache:6379|https://§@git.example/a.git|amqp://u:a/§@h/
https://u:p@§@h.example/|https://me@corp.example:§@h/|me:§@tcp(db:3306)/shop
https://h/?a=1&access_token=§&b=2|https://h/?key=§|https://h/b?sv=1&sig=§|https://h/cb?code=§
https://h/?X-Amz-Signature=§|https://h/#id_token=§|grant_type=a&client_secret=§&scope=b
next=https%3A%2F%2Fu%3A§%40h%2F|state=a%26password%3D§|cut: {"name": "API_KEY", "value": "§"
cut: {"password": "§|- name: DB_PASSWORD\\n  value: §|§@mail.example|<josé.§@mail.example>
mailto:§%40mail.example|/home/§/notes|file:///Users/§/a|C:\\Users\\§\\a|/mnt/c/Users/§/a
<input type="password" name="pw" value="§">|password:\\n  §|secret: >-\\n  §|password：§|psk="§"
define('DB_PASSWORD', '§');|const apiKey: string = "§"|Incorrect API key provided: §
&quot;password&quot;:&quot;§&quot;|zip -P § a.zip|openssl enc -k §|ENV API_TOKEN §
secrets:\\n  db: §|tokens:\\n- §|curl -b 'sid=§' h|https://h/?a=1&password=it's§|Cookie: a=§
o'neil.§@mail.example|..§@mail.example.|../home/§/a|-I/home/§/include|/home/§.|me:§@tcp(h)/a
https://§:x-oauth-basic@h/|curl --user me:§|["mysql", "-p§"]
curl -u'me:§' h|\\u0070assword=§|password=\\u20ac§|<a name="token" id="b" Value='§'>
"""

# Text in which § is a secret even when it is a word and a digit, as people choose them.
WEAK_TEXTS = r'''
pw=§ ¦ DB_PW=§ ¦ DBPASS=§ ¦ Passwort: § ¦ 密码：§ ¦ contraseña=§ ¦ PASSWORD_PROD_EU=§
jdbc:oracle:thin:scott/§@db.example.com:1521:XE ¦ jdbc:oracle:oci:scott/"a@§"@//db/x
sqlplus -S scott/§@orcl ¦ db.example:5432:shop:app:§ ¦ requirepass § ¦ redis-cli AUTH §
htpasswd -cb file bob § ¦ smbclient //h/s -U bob%§ ¦ ssh-keygen -N § -f k ¦ mongo -p §
machine h\n  login me\n  password § ¦ CREATE USER a IDENTIFIED BY §; ¦ PASSWORD=a)§
<s:Password Type="x">§</s:Password> ¦ <password><![CDATA[<§]]></password> ¦ cut: <password>§
<key>Password</key>\n<string>§</string> ¦ setPassword("§") ¦ getenv("DB_PASSWORD", "§")
env.DB_PASSWORD || "§" ¦ ${DB_PASSWORD:-§} ¦ TOKEN ?= § ¦ password = b'§' ¦ password: !!str §
password = """§""" ¦ Password for bob: § ¦ password for user bob is § ¦ password (admin): §
Uid=a;Pwd={a;§}; ¦ Uid=a;Password=a §;X=1 ¦ passwords:\n  - § ¦ - password: |\n    a b\n    §
password | § ¦ password\t§ ¦ password,§ ¦ | 3 | db_password | § | ¦ user, password\nbob, §
password\n--------\n§ ¦ DB_PASSWORD=correct.§
'''

# ...and even when it is only a word.
WORD_TEXTS = [
    "passphrase: correct § battery staple", "PASSPHRASE=correct battery §", "password = open §",
    "DB_PASSWORD=correct horse § staple # mine", "My passphrase is correct § staple. Keep it",
    "Seed phrase: able § zoo", "ALTER ROLE a WITH PASSWORD '§'",
    "user,password\r\nal,x\r\nbob,§\r\n", "Users:\nid;pass;note\n1;§;a", "id\tpw\n1\t§\n",
    '"note","Password"\n"a, ""b""\nc","x"\n"d","§,"\n', "id|password\n1|§\n",
    "id,password,note\n1,a,b\n2\n3,a,b\n4,§", "password,id\n§,1",
    "     1→user,password\n     2→bob,§", "1\tuser,password\n2\tbob,§", "password: §Secret",
    "\ufeffPassword,Date of birth,2026\n§,a,b", " count(*) | password\n--+--\n 1 | §", "PASSWORD=§*",
    'password: "§()"',
    "| User | **Password** (old) |\n|:--|--|\n| al | x |\n| bob | `§` |",
    "+----+----------+\n| id | password |\n+----+----------+\n|  1 | § |\n+----+----------+",
    " id | password | note\n----+----------+---\n  1 | § |\n(1 row)",
    "┌──┬──┐\n│ id │ api_key │\n│ int32 │ varchar │\n├──┼──┤\n│ 1 │ § │\n└──┴──┘",
    "┃ id ┃ password ┃\n┡━━╇━━┩\n│ 1 │ § │", "NAME   PASSWORD   AGE\nbob    §   3d",
    "id  password\n--  --------\n1   §", "  user  password\n0  bob  §",
    "-[ RECORD 1 ]---\nuser     | bob\npassword | §\nhost     | db",
    "INSERT INTO t (`id`, `note`, `password`) VALUES (1, 'it''s, (', 'x'),\n (f(2, 3), '\\'', '§');",
    'insert into t ("password") values (crypt(\'§\', gen_salt(\'bf\')))',
    "apiVersion: v1\ndata:\n  user: §\nkind: Secret\nmetadata:\n  name: a",
    "- apiVersion: v1\r\n  kind: Secret\r\n  stringData:\r\n    a: b\r\n    url: '§'\r\n",
]
WORD_SHAPES: list[Callable[[str], Any]] = [
    lambda s: {"columns": ["password", "user"], "rows": [["x", "al"], [s, "bob"]]},
    lambda s: {"data": [[1, s]], "fields": [{"name": "id"}, {"name": "api_key"}]},
    lambda s: {"values": [["User", "Password"], ["al", "x"], ["bob", s]]},
    lambda s: {"mnemonic": f"able {s} zoo"},
    lambda s: {"recoveryCodes": [s]},
    lambda s: {"pw": s},
    lambda s: {"auth": f"bob:{s}7"},
]

SHAPES: list[Callable[[str], Any]] = [
    lambda s: {"login": {"Password": s}},
    lambda s: {"apiKey": s},
    lambda s: {"X-API-KEY": [s]},
    lambda s: {"token": s},
    lambda s: {"secrets": {"db": s}},
    lambda s: {"password": {"type": "string", "default": s}},
    lambda s: {"password": f"correct horse {s}"},
    lambda s: {"headers": [{"name": "Authorization", "value": f"Bearer {s}"}]},
    lambda s: {"headers": [["X-Auth-Token", s]]},
    lambda s: {"attributes": [{"key": "db.password", "value": {"stringValue": s}}]},
    lambda s: {"argv": ["deploy", "--api-key", s]},
    lambda s: {"argv": ["/usr/bin/curl", "-u", f"me:{s}"]},
    lambda s: {"argv": ["curl", f"--user=me:{s}"]},
    lambda s: {"command": "mysql", "args": [f"-p{s}"]},
    lambda s: {"selector": "#password", "value": s},
    lambda s: {"element": "Password input field", "ref": "e3", "text": s},
    lambda s: {"variable": "API_KEY", "val": s},
    lambda s: {"rawHeaders": ["Host", "h", "X-Api-Key", s]},
    lambda s: {"text": f"| password | {s} |"},
    lambda s: {"text": f"echo -n '{s}' | docker login -u me --password-stdin"},
    lambda s: {"text": f"cd /; echo {s} | sudo -S true"},
    lambda s: {"text": f'form-data; name="password"\r\n\r\n{s}\r\n'},
    lambda s: {"text": f"\x1b[1mAPI_KEY\x1b[0m=\x1b[01;31m\x1b[K{s}\x1b[m"},
    lambda s: {"text": f"\x1b[32mghp\x1b[0m_{s}{s[:16]}"},
    lambda s: {"text": f"printf '%s' '{s}' | chpasswd"},
    lambda s: {"text": f"/home/é{s}é/a"},
    lambda s: {"text": f"mysql \\\n  -p{s}"},
    lambda s: {"kty": "OKP", "d": s},
    lambda s: {"kind": "Secret", "data": {"db": s}},
    lambda s: {f"{s}@mail.example": True},
    lambda s: {"body": json.dumps({"a": json.dumps({"b": json.dumps({"client_secret": s})})})},
    lambda s: {"text": "bad input: " + json.dumps(json.dumps({"password": s}))},
    lambda s: {"text": pem("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\n\n" + s * 3)},
    lambda s: {"text": pem("OPENSSH PRIVATE KEY", s * 3).split("-----END")[0]},
    lambda s: {"text": f"Private-Lines: 1\n{s}\nPrivate-MAC: 00"},
]

ORDINARY: list[Any] = [
    *"""6bf799857f61f82fc83e45a5541e409345a8f9a8 3f2b8c1e-7a4d-4e9b-b1c6-0d5e8f7a2c31
    src/auth/token_store.c src/home/index.js /home/node_modules/a /home/package.json /home/.git
    /home/runner/work https://site.example/home/about /api/users/42 git@git.example:a/b.git
    left-pad@1.3.0 @scope/pkg@2.0.0-rc.one icon@2x.png getty@tty1.service ssh://git@h.example/a
    http://localhost:3000/@vite/client http://h:80/?to=x postgres://app@db.example/shop
    postgres://app:${PW}@db/shop DB_PASSWORD=$DB_PASSWORD PWD=/srv/app PASSWORD_FILE=/run/secrets/db
    sk-learn-style-estimator-wrapper task-0123456789abcdef0123456789abcdef npm_config_registry
    ?page_token=CgwI4bX3qAYQ8Zr2&sort_key=name /etc/passwd:root max_tokens=4096 status_code=401
    sha512-Zm9vYmFyZm9vYmFyZm9vYmFyZm9vYmFy eyJwYWdlIjoyLCJzaXplIjo1MH0= std::token::Kind
    """.split(),
    "Invalid password: too short", "Unexpected token '<' in JSON", "The token is expired",
    "--- PASS: TestLogin2 (0.00s)", "password = form['password']", "const token = getToken();",
    "apiKey: process.env.API_KEY", "self.password = password", "if password == other:",
    "def login(user, password=None):", "var cookie = require('cookie');", "pwd = self.ftp.pwd()",
    "user_pass = '%s:%s' % (a, b)", "token: options?.token", 'Bearer error="invalid_token"',
    "password: string;", "Authorization: Bearer <token>", "password: ********",
    "Use Bearer authentication", "mkdir -p build && ssh -p 2222 host", "mysql -p shop",
    "docker login --password-stdin registry", "sshpass -e scp a b", "tool --no-password build",
    "tool --token --verbose", "curl -u me host", pem("PUBLIC KEY", "TWFkZSB1cCBrZXkgYm9keQ=="),
    "secrets:\n  k8s-db-01x: a", "if not password:\n    return", "| token | description |",
    "get('password', 'none')", "echo $PASSWORD | sudo -S true", "cat f | chpasswd", "echo a; chpasswd",
    "a &amp; b &c \x1b[1mbold\x1b[0m \x1b[2J \x1b", '<input type="password" name="pw" id="a">',
    {"element": "Search field", "text": "x9k2m4q7z1b8"}, {"name": "password_policy", "value": "v2"},
    {"max_tokens": 4096, "idempotency_key": "Zk3xQ9vL2mB7nR4tW8", "progressToken": "p-8f3k2j9x7q"},
    {"nextPageToken": "CgwI4bX3qAYQ8Zr2", "token_type": "Bearer", "secret_name": "db-2"},
    {"key": "3f2b8c1e-7a4d-4e9b-b1c6-0d5e8f7a2c31", "token": "USDC", "author": "x9k2m4q7z1b8"},
    {"key": "reports/2026/q3.csv", "public_key": "Zk3xQ9vL2mB7nR4tW8", "pin": 13, "pass": True},
    {"password": {"type": "string", "description": "The password", "minLength": 8}},
    {"required": ["password", "username"], "api_key": "OPENAI_API_KEY", "password": ""},
    {"secrets": {"names": ["API_KEY"], "file": "secrets.json"}, "session_id": "a81f3c9e77d24b60"},
    "Password: must be at least 8 characters", "    password: The password of the user",
    "password: string | undefined", "PASSWORD=$X make test", "PWD=/u/j2/app",
    "API_KEY=your-key-here", "API_KEY=<your key>", "token=hf_xxx", "OPENAI_API_KEY=sk-...",
    "pass: 120", "DEBUG=pw:browser", "Pass `verbose=1` to it", "user:<password>@localhost",
    "password_changed: 2026-01-02", "f(token=token).run()", "token = token or other",
    "a.token = &b.value", 'env("API_KEY=" + key + "x1")', "pw = pw[:-1]", "a@b.copy()",
    "def f(\n    user, password,\n    host, port2,\n)", "type A struct {\n\tToken   Id2\n\tUserId2  b\n}",
    "| Field | Type |\n|--|--|\n| password | varchar(255) |\n| token | The token to use |",
    "| Suite | Pass | Fail |\n|--|--|--|\n| a | 120 | 3 |", "a.pass !== b || a.pass2 !== c4d5e6",
    "password,user\n\nbob,al", "id,password\na\nb\nc\n1,total", "a,b\npassword,user\nhost,name",
    "INSERT INTO t (a, password) VALUES ('bob', ?)", "INSERT INTO t VALUES ('bob')",
    "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: b\n---\napiVersion: v1\nkind: Secret\nmetadata:\n  a: b",
    "secrets:\n  - db_password2\nother:\n  a: x9k2m4", "password:\nhost: x9k2m4", "IDENTIFIED BY RANDOM",
    "jdbc:oracle:thin:@db:1521/shop", "sqlplus scott/$PW@orcl", "5432:5432",
    "token: yield* next", "token: StreamToken",
    "http://[::1]:80/a@b", "a@-b.example", "a@b.c1.2", "%s@mail.example", "$USER@mail.example", "@tcp(",
    "/home/", "/home/main.py", "/homework/a", "password=./pw.txt", "password=../pw", "password=~/pw",
    "password=file:///pw", "password=C:\\pw", "password=%DB_PASSWORD%", "password={0}", "pin=12",
    "password={{vault}}", "password=$(cat pw)", "password=env(PW)", "auth=12345678901234", "eyJhIjoxfQ",
    "token=https://h.example/a1", "token=2026-01-02T03:04:05Z", "sudo -S true", "ls | sudo -S true",
    "mycurl -u a:b", "curl - -u", "<password>", "<password/>", "<password>a<b/>", "setPassword(x1)",
    "password for\nbob: x9k2m4", "passphrase: a -b c", "password: two  gaps", "get('token', other)",
    "grep password | base64", "password|secret", "${DB2_PASSWORD}", "DB_PASS=$DB2_PW",
    {"blob": "Zk3xQ9vL2mB7nR4tW8Zk3xQ9vL2mB7nR4tXPw=", "id_key": "name", "PWD": "$PROJECT/a"},
    {"name": "[password-1]", "value": "v2"},
    {"get_secret": "Reads one", "has_password": "maybe", "pass": 120, "auth": "repo:read"},
    {"required": ["password", "address1"], "pairs": [["password", "$PW"], ["host", "db"]]},
    {"credentials": "/etc/app/creds.json", "authorization": "required", "auth": "oauth2"},
]


def secret_cases() -> Iterator[tuple[str, Any]]:
    for prefix, size, alphabet in TOKENS:
        secret = draw(size, alphabet)
        yield secret, {"text": f"see {prefix}{secret} now"}
    for text in TEXTS.strip().replace("\n", "|").split("|"):
        secret = draw(20)
        yield secret, {"text": text.replace("§", secret).replace("\\n", "\n")}
    for shape in SHAPES:
        secret = draw(20)
        yield secret, shape(secret)

    for text in WEAK_TEXTS.strip().replace("\n", "¦").split("¦"):
        secret = draw_word() + "7"
        text = text.strip().replace("\\n", "\n").replace("\\t", "\t")
        yield secret, {"text": text.replace("§", secret)}
    for text in WORD_TEXTS:
        secret = draw_word()
        yield secret, {"text": text.replace("§", secret)}
    for shape in WORD_SHAPES:
        secret = draw_word()
        yield secret, shape(secret)

    secret = draw(52)
    yield secret, {"text": f"see {secret}JQQJ99{draw(26)} now"}

    for wrapped in (json.dumps({"password": draw(9)}), pem("PRIVATE KEY", draw(64))):
        yield b64(wrapped)[20:40], {"blob": b64(wrapped)}

    yield "k3+Vq9!x", {"text": "OPENAI_KEY=k3+Vq9!x"}

    # Each echo comes before the call that gives its secret away.
    secret = draw(20) + '"é/&' + draw(20)
    data = secret.encode()
    for echo in (secret[:18], secret[-18:], data.hex(), data.hex().upper()[40:],
                 urllib.parse.quote(secret), json.dumps(secret),
                 *(base64.urlsafe_b64encode(b"x" * lead + data).decode() for lead in range(3))):
        yield echo[4:16], {"text": f"saw {echo} here"}
    yield secret[:20], {"password": secret}

    secret = draw(9)
    yield secret, {"text": f"user {secret} failed"}
    yield secret, {"Authorization": "Basic " + b64(f"me:{secret}")}


def main() -> None:
    random.seed(1)
    if sys.argv[1] == "secrets":
        cases = list(secret_cases())
    else:
        values = [{"text": value} if isinstance(value, str) else value for value in ORDINARY]
        cases = [(json.dumps(value, separators=(",", ":")), value) for value in values]

    with open(sys.argv[2], "w", encoding="utf-8") as transcript:
        for number, (expected, arguments) in enumerate(cases):
            echo = {"type": "text", "text": "bad input: " + json.dumps(arguments)}
            for message in (
                {"method": "tools/call", "params": {"name": "run", "arguments": arguments}},
                {"result": {"isError": True, "content": [echo]}},
            ):
                print(json.dumps({"jsonrpc": "2.0", "id": number, **message}), file=transcript)
            print(expected)


main()
