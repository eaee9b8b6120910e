//! What the redactor hides, and what it leaves readable.

use proptest::prelude::*;
use serde_json::json;
use tracesite::redact::Redactor;

use crate::support::*;

fn hidden(text: &str) -> String {
    Redactor::default().hide(text).text.into_owned()
}

#[test]
fn keys_are_known_by_their_shape_wherever_they_stand() {
    let keys = [
        ("sk-ant-api03-", "anthropic-key"),
        ("sk-proj-", "api-key"),
        ("sk_live_", "api-key"),
        ("ghp_", "github-token"),
        ("xoxb-12-", "slack-token"),
        ("AIza", "google-key"),
        ("hf_", "huggingface-token"),
        ("eyJhbGciOiJIUzI1NiJ9.", "jwt"),
    ];
    let places = ["§", "这个是§请保密", r#"{\"a\":\"x\n§\"}"#, "q=a%20§&b"];

    for (prefix, kind) in keys {
        let key = format!("{prefix}{RANDOM}");
        let mark = format!("[redacted:{kind}]");
        for place in places {
            assert_eq!(hidden(&place.replace('§', &key)), place.replace('§', &mark));
        }
    }

    let capitals = RANDOM[..16].to_uppercase();
    assert_eq!(
        hidden(&format!("id AKIA{capitals}.")),
        "id [redacted:aws-key]."
    );
}

#[test]
fn colour_codes_do_not_disguise_a_secret() {
    assert_eq!(
        hidden(&format!("\x1b[01;31m\x1b[Kghp_\x1b[m\x1b[K{RANDOM}")),
        "[redacted:github-token]"
    );
    assert_eq!(
        hidden(r#"\u001b[34m\"password\"\u001b[0m: \"hunter2\""#),
        r#"\"password\": \"[redacted:password]\""#
    );
}

#[test]
fn a_passphrase_is_hidden_whole() {
    assert_eq!(
        hidden("password: my long h7Gq2xLp9Z\nport: 1"),
        "password: [redacted:password]\nport: 1"
    );
}

#[test]
fn values_are_known_by_their_names_and_places() {
    let places = [
        "export DB_PASSWORD=§\nHOME=/root",
        "OPENAI_API_KEY_PROD=\"§\"",
        r#"{"client_secret": "§", "n": 1}"#,
        r#"{"body":"{\"password\":\"§\"}"}"#,
        r#"{"name": "API_TOKEN", "value": "§"}"#,
        "db:\n  password: §\n  port: 5432",
        "aws_secret_access_key = §",
        "api_key: str = '§'",
        "(password: §)",
        "X-Api-Key: §\r\n",
        "curl -H 'Authorization: §' x",
        "use Bearer § here",
        "Cookie: §",
        "https://x.test/a?access_token=§&page=2",
        "postgres://app:§@db:5432/main",
        "Server=db;Password=§;Database=a",
        "login --password § --verbose",
        "curl -u admin:§ x",
        "mysql -u root -p§ main",
        "<password>§</password>",
        r#"<add key="ApiKey" value="§"/>"#,
        "- name: DB_PASSWORD\n  value: §\n",
        r"- name: DB_PASSWORD\n  value: §\n",
        "api_key: >-\n  §\nport: 1",
        "{\"password\":\n \"§\"}",
        r#"{"api_keys": ["§"], "n": ["a"]}"#,
        r#"["mysql","--password","§"]"#,
        "define('DB_PASSWORD', '§');",
        "CREATE USER a WITH PASSWORD '§';",
        "ENV API_KEY §",
        "machine h login u password §",
        "aws configure set aws_secret_access_key §",
        "sshpass -p § ssh h",
        "get(url, auth=('me', '§'))",
        "docker login -u me -p §",
        "redis-cli -a § ping",
        "数据库密码：§，请勿外传",
    ];

    for place in places {
        let text = hidden(&place.replace('§', "h7Gq2xLp9Z"));
        let (before, after) = place.split_once('§').unwrap();
        assert!(text.starts_with(&format!("{before}[redacted:")), "{text}");
        assert!(text.ends_with(&format!("]{after}")), "{text}");
        assert!(!text.contains("q2x"), "{text}");
    }

    assert_eq!(
        hidden("Basic YWRtaW46aHVudGVyMg== PGPASSWORD=hunter"),
        "Basic [redacted:basic-credentials] PGPASSWORD=[redacted:password]"
    );
}

#[test]
fn a_private_key_is_hidden_whole_or_cut_short() {
    let label = "RSA PRIVATE KEY";
    let header = format!("-----BEGIN {label}-----");
    let footer = format!("-----END {label}-----");

    let whole = format!("{header}\n{RANDOM}\n{RANDOM}\n{footer}");
    assert_eq!(
        hidden(&whole),
        format!("{header}[redacted:private-key]{footer}")
    );

    let cut_short = format!("\"{header}\\n{RANDOM}\\n{RANDOM}\"");
    assert_eq!(
        hidden(&cut_short),
        format!("\"{header}[redacted:private-key]\"")
    );
}

#[test]
fn hashes_ids_counts_and_code_stay_readable() {
    let texts = [
        "commit 9c1e2aa41b07de5f3c8d6e7f8091a2b3c4d5e6f7 0b0e8f0a-6c1d-4a57-9d1e-3f6f1c2b7a10 \
         msg_01XwTPVdM5y8bf1EDKvGB",
        concat!(
            r#"{"input_tokens": 123456789, "max_tokens": 4096, "#,
            r#""next_page_token": "abcdef123456", "key": "user-12345678"}"#,
        ),
        "token = get_token(request)\n\
         password = os.environ[\"PASSWORD\"]\n\
         client = Client(api_key=api_key)",
        "interface Login { password: string; token?: string }\n\
         const STATUS_KEY_NOT_FOUND: u32 = 0xC0000034;",
        "API_KEY=${API_KEY} TOKEN=$TOKEN PASSWORD=<your password> Authorization: Bearer $TOKEN \
         PWD=/home/dev",
        "PASSWORD_FILE=/run/secrets/db.txt docker run -u 1000:1000 http://localhost:8080/@me \
         git@example.org:a/b",
        "* fix-auth 9c1e2aa41b Add a password field; docker run --name mysql -p 3306:3306; \
         [\"password\", \"username\"]",
        "The password: it must have eight letters. Basic usage needs no bearer token. \
         See task-list and sk-learn-compatible-estimators.",
    ];
    for text in texts {
        assert_eq!(hidden(text), text);
    }
}

/// The ways in which a file's text reaches a log.
fn as_tools_show_it(text: &str) -> Vec<String> {
    let with_gutter = |gutter: fn(usize) -> String| -> String {
        let lines = (9..).zip(text.lines());
        lines
            .map(|(number, line)| format!("{}{line}\n", gutter(number)))
            .collect()
    };
    let in_json = json!({"content": text, "path": "a"}).to_string();
    vec![
        text.to_owned(),
        text.replace('\n', "\r\n"),
        with_gutter(|number| format!("{number:6}→")),
        with_gutter(|number| format!("{number:6}\t")),
        with_gutter(|number| format!("{number}: ")),
        with_gutter(|number| format!("conf/app-1.yml:{number}:")),
        with_gutter(|_| "+".into()),
        with_gutter(|_| "-".into()),
        json!({"arguments": in_json}).to_string(),
        in_json,
    ]
}

/// In each place, `§` stands for the secret. What is `kept` has to stay.
#[track_caller]
fn assert_hides(places: &[&str], secret: &str) {
    let mut leaks = Vec::new();
    for place in places {
        for text in as_tools_show_it(&format!("kept: 1\n{}\nkept: 2", place.replace('§', secret)))
        {
            let shown = hidden(&text);
            let mut parts = secret
                .split(|c: char| !c.is_alphanumeric())
                .filter(|part| part.len() > 3);
            let is_hidden = shown.contains("[redacted:") && !parts.any(|part| shown.contains(part));
            if !is_hidden || shown.matches("kept: ").count() != 2 || hidden(&shown) != shown {
                leaks.push(shown);
            }
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n----\n"));
}

#[test]
fn a_telling_name_hides_even_a_plain_word() {
    let places = [
        "password: §",
        "password = §",
        "spring.datasource.password=§",
        "DB_PW=§",
        "LDAP_BIND_PW=§",
        "export SSHPASS=§; ssh h",
        "PGPASSWORD=§ psql shop",
        "  - MYSQL_ROOT_PASSWORD=§",
        "client_secret: '§' # rotate",
        "password: |\n  §",
        "- name: DB_PASSWORD\n  value: §",
        "password: ${DB_PASSWORD:-§}",
        "password = os.getenv(\"DB_PASSWORD\", \"§\")",
        "const password = process.env.DB_PASSWORD || '§';",
        "if password == \"§\":",
        "variable \"db_password\" {\n  default = \"§\"\n}",
        r#"{"SecretString": "§"}"#,
        r#"{"Name": "/prod/a", "Type": "SecureString", "Value": "§"}"#,
        r#"{"db": {"sensitive": true, "type": "string", "value": "§"}}"#,
        "<property><name>db.password</name><value>§</value></property>",
        "log in with password: § and then retry",
        "user:admin password:§",
        "curl -H \"X-Api-Key:§\" a.test",
        "API Key: §",
        "JWT_KEY=§",
        "GPG_PASS=§",
        "NEO4J_AUTH=neo4j/§",
        "github_token: §",
        "{\"pwd\": \"§\"}",
        "password: &shared §",
        "password: !!str §",
        "User(name=bob, password=§)",
        "const password =\n  \"§\";",
        "API_KEY = (\n    \"§\"\n)",
        "char password[32] = \"§\";",
        "var password string = \"§\"",
        "#define WIFI_PASSWORD \"§\"",
        "source.setPassword(\"§\");",
        "props.put(\"password\", \"§\");",
        "os.environ.get(\"DB_PASSWORD\", default=\"§\")",
        "gh secret set API_KEY --body \"§\"",
        "<string name=\"api_key\">§</string>",
        "<password encrypted=\"false\">§</password>",
        "<input type=\"password\" value=\"§\">",
        "<key>API_KEY</key>\n<string>§</string>",
        r#"{"value": "§", "name": "DB_PASSWORD"}"#,
    ];
    assert_hides(&places, "kalomizetu");
}

#[test]
fn a_place_hides_even_a_plain_word() {
    let places = [
        "curl -su admin:§ https://a.test",
        "curl -fsSL -uadmin:§ https://a.test",
        "curl https://a.test \\\n  --user='admin:§'",
        "curl -b \"session=§\" a.test",
        r#"["curl", "-u", "admin:§"]"#,
        "mysqldump -h db \\\n  -u root -p§ shop",
        "docker exec db mysql -p'§'",
        "mongosh -u root -p §",
        "7z x -p§ a.7z",
        "sqlcmd -U sa -P §",
        "echo § | docker login -u bob --password-stdin",
        "echo \"§\" | sudo -S apt update",
        "echo 'root:§' | chpasswd",
        "app:§@tcp(db:3306)/shop",
        "ldapsearch -D cn=admin -w §",
        "CREATE USER app IDENTIFIED WITH caching_sha2_password BY '§';",
        "db.test:5432:shop:app:§",
        "*:*:*:app:§",
        "machine a.test login bob password §",
        "machine a.test\n  login bob\n  password §",
        "kind: Secret\nstringData:\n  anything: §",
        "data:\n  a.conf: |\n    §\nkind: Secret",
        r#"{"data": {"a": "§"}, "kind": "Secret"}"#,
    ];
    assert_hides(&places, "kalomizetu");
}

#[test]
fn a_hint_hides_what_looks_generated() {
    let places = [
        "DBPASS=§",
        "VAULT_SECRET_ID=§",
        "ENCRYPTION_SALT=§",
        "GITHUB_PAT=§",
        "AZURE_STORAGE_KEY=§",
        "API_KEY_GITHUB=§",
        "OTEL_EXPORTER_OTLP_HEADERS=x-team=§",
        "    client-key-data: §",
        "token: §",
        "curl -H 'x-functions-key: §' a.test",
        "curl 'https://a.test/?appid=§&q=1'",
        "curl -u §: a.test",
        "curl -u §:X a.test",
        "https://§:x-oauth-basic@a.test/shop.git",
        "https://§@a.test/shop.git",
        "password = SecretStr(\"§\")",
        "| password | § |",
        "the password is §.",
        "The password is: §",
        "Password for admin: §",
        "Your new API key:\n\n§",
        "│ DB_PASSWORD │ § │",
        "api_keys:\n  - §",
        "AUTH_HEADER=§",
        "WIFI_PSK=§",
        "builder.apiKey(\"§\")",
        "wandb login §",
        r#""{\u0022password\u0022:\u0022§\u0022}""#,
    ];
    assert_hides(&places, &RANDOM[..24]);
}

#[test]
fn a_value_may_have_any_characters() {
    let values = [
        "k9x;Tb8Wn3Hc",
        "k9x,Tb8Wn3Hc",
        "pa\"Tb8Wn3Hc",
        "ab`Tb8Wn3Hc",
        "httpTb8Wn3Hc",
        "/abc.Tb8Wn3Hc6Jd",
        "=Tb8Wn3Hc6Jd",
        "ab(Tb8)Wn3Hc",
        "Kalomi.Zetuba.Rivone",
        "Summer2024!",
        "Summer(2024)",
        "kalomi.zetuba1985",
        "kalomi_zetuba_123",
        "xxx-8f2a91bc77d04e5f",
        "48392017",
        "kalomi zetuba rivone fadupi",
        "пароль-секрет",
    ];
    for value in values {
        assert_hides(&["password: §", "JWT_SECRET=§", "db.password = §"], value);
    }
}

#[test]
fn a_hint_of_a_password_hides_a_word_with_a_digit() {
    let places = [
        "DB_PASSWORD_READONLY=§",
        "pass: §",
        "requirepass §",
        "The password is §.",
    ];
    assert_hides(&places, "kalomi7");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_random_password_is_hidden(password in "[a-zA-Z][a-zA-Z0-9!@#$%^&*()_=+{}<>:?\\[\\]-]{23}") {
        for place in ["password: §", "password = §", "app.password=§"] {
            prop_assert_eq!(hidden(&place.replace('§', &password)), place.replace('§', "[redacted:password]"));
        }
    }

    #[test]
    fn no_text_makes_the_redactor_panic(
        text in "(password|key|curl| -u|mysql| -Np|echo |d-stdin|\\u00e9|\\(|>|Secret|kind|data|/home/|://|@|:|=|\\\\|\"|'|\n| |é|密码|[{<|]|sk-|value){0,30}"
    ) {
        prop_assert!(!hidden(&text).is_empty() || text.is_empty());
    }
}

#[test]
fn a_private_key_is_hidden_behind_gutters_and_in_base64() {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let header = format!("-----BEGIN {} KEY-----", "PRIVATE");
    assert_hides(&[&format!("{header}\n§\n§")], RANDOM);
    assert_hides(
        &[&format!("§abcd\n{}", header.replace("BEGIN", "END"))],
        RANDOM,
    );
    let encoded = BASE64_STANDARD.encode(format!("{header}\n{RANDOM}"));
    assert_hides(&["anything: §"], &encoded);
}

#[test]
fn vendors_keys_are_known_by_prefix_or_by_a_sign_inside() {
    let hex = "9c1e2aa41b07de5f3c8d6e7f8091a2b3";
    let keys = [
        format!("dapi{hex}-2"),
        format!("SK{hex}"),
        format!("PMAK-{}-{hex}ab", &hex[..24]),
        format!("lin_api_{RANDOM}abc"),
        format!("dp.st.prd.{RANDOM}abcdef"),
        format!("glrt-t1_{RANDOM}.0w1a2b3c4"),
        format!("ABSK{RANDOM}+/{RANDOM}=="),
        format!("csk-{}", RANDOM.to_lowercase()),
        format!("sha256~{RANDOM}abcdef"),
        format!("abc8Q~{}", &RANDOM[..34]),
        format!("{}.atlasv1.{RANDOM}{RANDOM}", &RANDOM[..14]),
        format!("123456789:AA{}", &RANDOM[..33]),
    ];
    for key in keys {
        let secret = key.rsplit(':').next().unwrap();
        assert_hides(&[&format!("got {}", key.replace(secret, "§"))], secret);
    }
}

#[track_caller]
fn assert_readable(texts: &[&str]) {
    for text in texts.iter().copied().flat_map(as_tools_show_it) {
        assert_eq!(hidden(&text), text);
    }
}

#[test]
fn ordinary_commands_settings_and_test_results_stay_readable() {
    assert_readable(&[
        "git commit -m 'fix login page' && mkdir -p src/pages",
        "docker run --name mysql -p3306:3306 mysql",
        "docker run -u app:staff img",
        "mysql -u root -p shop",
        "curl -u \"$USER:$TOKEN\" -b cookies.txt https://a.test:8443/@me",
        "docker login --password-stdin -u bob",
        "test_reset_password: FAILED",
        "tests/test_auth.py::test_token_refresh PASSED [ 50%]",
        "--- PASS: TestBase64Encode (0.00s)",
        r#"{"FAIL_TO_PASS": ["tests/test_utf8string.py"]}"#,
        "SECRET_MANAGER_REGION=us-east-1",
        "MAX_OUTPUT_TOKEN=128000",
        "PASSWORD_MIN_CHARS=128",
        "S3_KEY=reports/q3.csv",
        "DB_PASSWORD=\nDB_HOST=localhost",
        "cat: /etc/passwd: Permission denied",
        "Invalid password: authentication failed",
        "Wrong password? : notes_2.txt",
        "Enter password: Traceback (most recent call last):",
        "bash: return: secret: numeric argument required",
        "<error>c.password = ''</error>",
        "OPENAI_API_KEY=your-key-here",
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/key.json",
        "Done. PASS=142 WARN=0 ERROR=0",
        "test_reset_password: AssertionError",
        "rejects a short password: 12ms",
        "cargo test login -p server",
        "find /var/lib/mysql -print",
        "docker exec mysql netstat -tlnp",
        "mysql -u root -Np shop",
        "password: too short",
        "it shows `ls`, `pwd`, `python3`",
        "OPENAI_API_KEY: present",
        r#""@octokit/auth-token": "^4.0.0","#,
        "existingSecret: postgres-credentials",
        "private_key: certs/server.key",
        "https://a.test/home/about src/pages/home/index.tsx /home/runner/work --home-dir",
    ]);
}

#[test]
fn code_and_placeholders_stay_readable() {
    assert_readable(&[
        "password = models.CharField(max_length=64)",
        "self.password = value",
        "connect(user=user, password=db_password, host=host)",
        "password: Optional[str] = None",
        "fn open(password: &[u8], secret: Option<&str>)",
        "password = input(\"Password: \")",
        "url = \"https://a.test/?token=\" + token + \"&a=1\"",
        "    password: The password to log in with.",
        r#"{"password": "Enter your password"}"#,
        "password: ${{ secrets.DB_PASSWORD }}",
        "api_key: <your key>",
        "src/auth.py:12:def login(user):",
        "password: event.target.value",
        "password: &'a str,",
        "fn mix(secret: &Aligned<[u8; SIZE]>)",
        "class A{constructor({password:e,signed:n}){}}",
        "password: !Ref DBPassword",
        "def new() -> \"PrivateKey\":\n    \"\"\"\n    Makes one.\n    \"\"\"",
        "[\"password\", \"street2\"]",
        "INVALID_TOKEN = \"The token is invalid or has expired\"",
        "--home-bg: red; GET /Users/123; import '@/home/Header'",
    ]);
}

#[test]
fn a_users_name_is_hidden_in_every_spelling_of_a_home_folder() {
    let places = [
        "/home/§/shop",
        "cd /Users/§",
        "C:\\Users\\§\\shop",
        "/mnt/c/Users/§/shop",
        "file:///home/§/a.html",
        "--- a/home/§/a.py",
        "?dir=%2Fhome%2F§%2Fshop",
        "projects/-home-§-shop/a.jsonl",
        "C--Users-§-shop",
        "../../../Users/§/shop",
        "http://localhost:5173/@fs/Users/§/shop",
        "\\\\wsl$\\Ubuntu\\home\\§\\shop",
        "\\/home\\/§\\/shop",
        "c%3A%5CUsers%5C§%5Cshop",
    ];
    assert_hides(&places, "kalomi");
    assert_hides(&places[..3], "kalomi.zetuba");
    assert_hides(&places[2..3], "Kalomi Zetuba");
}
